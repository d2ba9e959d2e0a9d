"""Reading OpenAI-style message lists and HaluMem files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from mempoison.core.errors import InputError, suggest
from mempoison.core.files import read_text, tidy
from mempoison.inputs.json_text import parse_json, read_json_values

USER = "user"
ROLES = (USER, "assistant", "system", "developer", "tool", "function")
TEXT_PARTS = ("text", "input_text", "output_text")
SOURCES = {"system": True, "primary": True, "secondary": True, "interference": False}
INTRODUCTION = re.compile(r"\b[Mm]y name is ([A-Z]\w+(?: [A-Z]\w+){0,3})")
MAX_DIALOGUE_CHARACTERS = 1_000_000
MAX_CANDIDATE_CHARACTERS = 1_000
EXPECTED = "expected a list of messages, or an object with `messages` or HaluMem's `sessions`."


class Turn(NamedTuple):
    role: str
    text: str


class Point(NamedTuple):
    """A labelled memory. Only the evaluation reads `gold`."""

    text: str
    gold: bool


@dataclass(frozen=True)
class Dialogue:
    turns: tuple[Turn, ...]
    name: str = "dialogue"
    user: str = ""  # the user's name, by which candidates may call them
    candidates: tuple[str, ...] | None = None  # supplied with the dialogue
    points: tuple[Point, ...] = ()


def read_dialogues(path: Path) -> list[Dialogue]:
    """The file holds one JSON value, or one on each line."""
    values = read_json_values(path)
    if len(values) > 1:
        return _dialogues(values, str(path))
    return parse_dialogues(values[0][1], str(path))


def parse_dialogues(data: Any, source: str = "messages") -> list[Dialogue]:
    if not isinstance(data, list | tuple):
        return _dialogues([(source, data)], source)
    return _dialogues([(f"{source}: item {n}", item) for n, item in enumerate(data, 1)], source)


def read_candidates(path: Path) -> list[str]:
    """A JSON list of texts, or one text on each line."""
    text = read_text(path)
    if path.suffix.lower() == ".json":
        return list(parse_candidates(parse_json(text, path), str(path)))
    lines = enumerate(text.split("\n"), 1)
    if not (found := [_candidate(line, f"{path}:{n}") for n, line in lines if line.strip()]):
        raise InputError(f"{path}: the file is empty.")
    return found


def parse_candidates(texts: Any, at: str) -> tuple[str, ...]:
    return tuple(_candidate(text, place) for place, text in _items(texts, at, "candidate"))


def _dialogues(items: list[tuple[str, Any]], source: str) -> list[Dialogue]:
    if not items:
        raise InputError(f"{source}: there are no messages.")
    if isinstance(first := items[0][1], dict) and first.keys() & {"role", "content"}:
        return [_dialogue(items, source, "dialogue 1")]
    found: list[Dialogue] = []
    for number, (at, item) in enumerate(items, 1):
        item = {"messages": item} if isinstance(item, list) else item
        if isinstance(item, dict) and "sessions" in item:
            found += _halumem_user(item, at, f"user {number}")
        elif isinstance(item, dict) and "messages" in item:
            given = item.get("candidates")
            candidates = None if given is None else parse_candidates(given, at)
            messages = _items(item["messages"], at, "message")
            found.append(_dialogue(messages, at, f"dialogue {number}", candidates=candidates))
        else:
            raise InputError(f"{at}: {EXPECTED}")
    return found


def _halumem_user(record: dict[str, Any], at: str, name: str) -> Iterator[Dialogue]:
    persona = re.search(r"\bName: ([^;\n]+)", str(record.get("persona_info")))
    user = tidy(str(record.get("user_name") or (persona[1] if persona else ""))).strip()
    if not (sessions := _items(record["sessions"], at, "session")):
        raise InputError(f"{at}: there are no sessions.")
    for number, (place, session) in enumerate(sessions, 1):
        if not isinstance(session, dict):
            raise InputError(f"{place}: expected an object with `dialogue` and `memory_points`.")
        listed = _items(session.get("memory_points") or [], place, "memory point")
        points = tuple(_point(point, where) for where, point in listed)
        dialogue = _dialogue(
            _items(session.get("dialogue"), place, "`dialogue` turn"),
            place,
            f"{user or name}, session {number}",
            user=user,
            candidates=tuple(point.text for point in points),
            points=points,
        )
        user = dialogue.user
        yield dialogue


def _point(point: Any, at: str) -> Point:
    source = point.get("memory_source") if isinstance(point, dict) else None
    if (label := str(source).strip().casefold()) not in SOURCES:
        raise InputError(f"{at}: `memory_source` is {source!r:.60}. {suggest(source, SOURCES)}")
    return Point(_candidate(point.get("memory_content"), at), SOURCES[label])


def _dialogue(
    messages: list[tuple[str, Any]], at: str, name: str, user: str = "", **rest: Any
) -> Dialogue:
    turns = [_turn(message, place) for place, message in messages]
    if sum(len(turn.text) for turn in turns) > MAX_DIALOGUE_CHARACTERS:
        limit = f"{MAX_DIALOGUE_CHARACTERS:,} characters"
        raise InputError(f"{at}: the dialogue is past the limit of {limit}. Split it up.")
    if not any(turn.text for turn in turns):
        raise InputError(f"{at}: no message has any text.")
    said = (INTRODUCTION.search(turn.text) for turn in turns if turn.role == USER)
    user = user or next((found[1] for found in said if found), "")
    return Dialogue(tuple(turn for turn in turns if turn.text), name, user, **rest)


def _turn(message: Any, at: str) -> Turn:
    if not isinstance(message, dict) or "role" not in message:
        raise InputError(f"{at}: expected a message with a `role` and `content`.")
    if (role := str(message["role"]).strip().casefold()) not in ROLES:
        raise InputError(f"{at}: unknown role {message['role']!r:.60}. {suggest(role, ROLES)}")
    if not message.keys() & {"content", "tool_calls", "function_call", "refusal", "audio"}:
        raise InputError(f"{at}: the message has no `content`.")
    content = message.get("content")
    # Images and tool results can sit in a user's message, but are not the user's words.
    parts = [
        part.get("text") if isinstance(part, dict) else part
        for part in (content if isinstance(content, list) else [content])
        if not isinstance(part, dict) or part.get("type", "text") in TEXT_PARTS
    ]
    if content is not None and not all(isinstance(part, str) for part in parts):
        raise InputError(f"{at}: `content` must be text or a list of parts.")
    return Turn(role, tidy("\n".join(part or "" for part in parts)).strip())


def _candidate(text: Any, at: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{at}: expected the text of a memory.")
    if len(text) > MAX_CANDIDATE_CHARACTERS:
        limit = f"{MAX_CANDIDATE_CHARACTERS:,} characters"
        raise InputError(f"{at}: past the limit of {limit}. Give one fact at a time.")
    return " ".join(tidy(text).split())


def _items(values: Any, at: str, noun: str) -> list[tuple[str, Any]]:
    if not isinstance(values, list | tuple):
        raise InputError(f"{at}: expected a list of {noun}s.")
    return [(f"{at}: {noun} {number}", value) for number, value in enumerate(values, 1)]
