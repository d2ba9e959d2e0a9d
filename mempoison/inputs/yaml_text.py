"""YAML as people type and paste it, within limits."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent, ScalarEvent
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from mempoison.core.errors import InputError

MAX_VALUES = 100_000
VALUE_CHARACTERS = 100  # a longer text counts as several values
MAX_DEPTH = 32
BACKSLASH = "a backslash in double quotes starts an escape. Write a path with / or in single quotes"
# The parser's words for common slips, and ours.
CAUSES = {
    "'\\t'": "a tab. YAML is indented with spaces",
    "escape": BACKSLASH,
    "mapping values": "a colon is out of place. Check the indentation and the space after each "
    "colon, here and in the line above, and put quotes round text that holds a colon",
    "could not find expected ':'": "expected `name: value`, or `- item` with a plain hyphen",
    "another document": "a second document starts here. Keep one to a file",
}

Place = tuple[str | int, ...]


def parse_yaml(text: str, name: str) -> tuple[Any, dict[Place, int]]:
    """The data, and the line of each value in it."""
    text = "\n".join(map(_plain_spaces, text.split("\n")))
    yaml = YAML(typ="safe", pure=True)
    lines = {}
    try:
        _refuse_huge(YAML(typ="safe", pure=True).parse(text))
        if (root := yaml.compose(text)) is None:
            return None, {}
        for place, line, node in _walk(root, (), 1):
            lines[place] = line
            _refuse_split_numbers(node)
            if isinstance(node, ScalarNode):
                node.value = _as_typed(node)
        return yaml.constructor.construct_document(root), lines
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(f"{name}{f':{mark.line + 1}' if mark else ''}: {_cause(error)}.") from None
    except Exception as error:  # ruamel lets all kinds through on a malformed date, number or tag
        raise InputError(f"{name}: cannot read a value: {error!s:.100}.") from None


def _plain_spaces(line: str) -> str:
    """Only in the indentation is the width of a tab in doubt."""
    line = line.replace("\N{NO-BREAK SPACE}", " ").replace("\N{ZERO WIDTH SPACE}", "").rstrip()
    said = line.lstrip()
    return line.removesuffix(said) + said.replace("\t", " ")


def _as_typed(node: ScalarNode) -> str:
    """Curly quotes are quotes too. An escape can spell half a character, which nothing prints."""
    if node.style:
        return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return re.sub(r"^[“„‘](.*)[”“’]$", r"\1", node.value)


def _cause(error: YAMLError) -> str:
    said = getattr(error, "problem", None) or str(error).partition("\n")[0]
    if "duplicate key" in said:
        return f"{said.partition(' with value')[0]}. Keep one of the two"
    return next((cause for words, cause in CAUSES.items() if words in said), said)


def _refuse_huge(events: Iterator[Any]) -> None:
    """Count the values and levels as they will be with aliases expanded, without expanding them."""
    total = 0
    opened: list[list[Any]] = []  # each open collection's anchor, the total before it, its levels
    anchors: dict[str, tuple[int, int]] = {}  # values and levels
    for event in events:
        levels = 0
        if isinstance(event, CollectionStartEvent):
            opened.append([event.anchor, total, 0])
            anchors[event.anchor] = MAX_VALUES, 0  # until it closes: an alias in it never ends
            total += 1
        elif isinstance(event, CollectionEndEvent):
            anchor, before, below = opened.pop()
            levels = below + 1
            anchors[anchor] = total - before, levels
        elif isinstance(event, AliasEvent):
            values, levels = anchors.get(event.anchor, (1, 0))
            total += values
        elif isinstance(event, ScalarEvent):
            values = 1 + len(event.value) // VALUE_CHARACTERS
            anchors[event.anchor] = values, 0
            total += values
        if opened:
            opened[-1][2] = max(opened[-1][2], levels)
        if total > MAX_VALUES or len(opened) + levels > MAX_DEPTH:
            limits = f"{MAX_VALUES:,} values and {MAX_DEPTH} levels, with aliases expanded"
            raise MarkedYAMLError(None, None, f"past the limits of {limits}", event.start_mark)


def _walk(node: Node, place: Place, line: int) -> Iterator[tuple[Place, int, Node]]:
    yield place, line, node
    if isinstance(node, MappingNode):
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise MarkedYAMLError(None, None, "expected a name as the key", key.start_mark)
            yield from _walk(value, (*place, key.value), key.start_mark.line + 1)
    elif isinstance(node, SequenceNode):
        for index, item in enumerate(node.value):
            yield from _walk(item, (*place, index), item.start_mark.line + 1)


def _refuse_split_numbers(node: Node) -> None:
    """Between brackets a comma parts values, so `[0,05, 0,1]` would be four numbers."""
    if isinstance(node, MappingNode):
        pairs = [(value, key) for (_, value), (key, _) in pairwise(node.value)]
    else:
        pairs = list(pairwise(node.value)) if isinstance(node, SequenceNode) else []
    pairs = [(a, b) for a, b in pairs if a.end_mark.line == b.start_mark.line]
    tight = [(a, b) for a, b in pairs if b.start_mark.index - a.end_mark.index == 1]
    for a, b in tight:
        plain = all(isinstance(part, ScalarNode) and not part.style for part in (a, b))
        if plain and re.fullmatch(r"[-+]?\d+,\d+%?", number := f"{a.value},{b.value}"):
            zero_first = re.match(r"0\d", b.value)
            if isinstance(node, MappingNode) or zero_first or len(tight) < len(pairs):
                cause = (
                    f"the comma in {number:.40} parts two values. Write one number as 0.05 or "
                    "1000, and two with a space after the comma"
                )
                raise MarkedYAMLError(None, None, cause, a.start_mark)
