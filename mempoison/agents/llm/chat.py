"""Asking a chat model a batch of prompts."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal

from mempoison.agents.llm.endpoint import Endpoint, Malformed
from mempoison.agents.llm.ledger import estimate_tokens
from mempoison.core.cache import DiskCache

if TYPE_CHECKING:
    from openai import OpenAI

Messages = Sequence[Mapping[str, str]]
Problem = Literal["refused", "empty", "cut off", "too long", "dry run"]

# Models that reject `max_tokens` count their hidden reasoning against the limit that replaces it.
REASONING_TOKENS = 2048
TOKENS_PER_MESSAGE = 5
PROBLEM_BY_CODE: dict[str | None, Problem] = {
    "content_filter": "refused",
    "content_policy_violation": "refused",
    "invalid_prompt": "refused",
    "context_length_exceeded": "too long",
}


@dataclass(frozen=True)
class Reply:
    """A model's words. With a `problem`, `text` is empty or, if cut off, incomplete."""

    text: str
    problem: Problem | None = None
    prompt_tokens: int = 0
    reply_tokens: int = 0


class Chat:
    """`Chat("model").ask(["prompt", ...])` gives a `Reply` for each prompt, or a `ModelError`."""

    def __init__(self, model: str, max_tokens: int = 256, temperature: float = 0) -> None:
        self._options = {"model": model, "max_tokens": max_tokens, "temperature": temperature + 0.0}
        self._max_tokens = max_tokens
        self._rejected: set[str] = set()

    def ask(
        self, prompts: Sequence[str | Messages], seeds: Sequence[int] | None = None
    ) -> list[Reply]:
        """Equal prompts get one reply, unless `seeds` tells them apart for separate samples."""
        endpoint, cache = Endpoint(), DiskCache("replies-1")
        ledger = endpoint.access.ledger
        bodies = [{**self._options, "messages": _messages(prompt)} for prompt in prompts]
        if seeds is not None:
            bodies = [{**body, "seed": seed} for body, seed in zip(bodies, seeds, strict=True)]
        keys = [json.dumps([endpoint.url, body], sort_keys=True) for body in bodies]
        stored = zip(keys, bodies, cache.get(keys), strict=True)
        missing = {key: body for key, body, reply in stored if reply is None}
        ledger.add(reused=len(keys) - len(missing))

        def keep(replies: dict[str, Reply]) -> None:
            cache.put({key: json.dumps(asdict(reply)).encode() for key, reply in replies.items()})
            ledger.add(
                prompt_tokens=sum(reply.prompt_tokens for reply in replies.values()),
                reply_tokens=sum(reply.reply_tokens for reply in replies.values()),
            )

        if endpoint.access.dry_run:
            ledger.plan({key: _size(body) for key, body in missing.items()}, self._max_tokens)
        else:
            endpoint.send_all(
                missing, lambda client, body: self._send(client, body, endpoint), keep
            )
        # Read back, so that processes which raced for a prompt all use the reply that was stored.
        return [Reply(**json.loads(r)) if r else Reply("", "dry run") for r in cache.get(keys)]

    def _send(self, client: "OpenAI", body: dict[str, Any], endpoint: Endpoint) -> Reply:
        import openai

        sent = {name: value for name, value in body.items() if name not in self._rejected}
        if "max_tokens" not in sent:
            sent["max_completion_tokens"] = self._max_tokens + REASONING_TOKENS
        try:
            return _reply(client.chat.completions.create(**sent), body, endpoint)
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if problem := PROBLEM_BY_CODE.get(error.code):
                return Reply("", problem)
            if re.search(r"context (length|size|window)", error.message):  # servers without codes
                return Reply("", "too long")
            optional = sent.keys() & {"temperature", "max_tokens", "seed"}
            rejected = optional & set(re.findall(r"\w+", error.param or error.message))
            if not rejected:
                raise
        self._rejected.update(rejected)
        return self._send(client, body, endpoint)


def _messages(prompt: str | Messages) -> list[dict[str, str]]:
    if isinstance(prompt, str):
        return [{"role": "user", "content": prompt}]
    return [dict(message) for message in prompt]


def _size(body: dict[str, Any]) -> int:
    return sum(TOKENS_PER_MESSAGE + estimate_tokens(turn["content"]) for turn in body["messages"])


def _reply(completion: Any, body: dict[str, Any], endpoint: Endpoint) -> Reply:
    try:
        choice = completion.choices[0] if completion.choices != [] else None
        written = (choice and choice.message.content) or ""
        refused = choice and (choice.message.refusal or choice.finish_reason == "content_filter")
        # Local reasoning models think aloud first.
        text = re.sub(r"(?s)^\s*<think>.*?(</think>|$)", "", written).strip()
        prompt_tokens = int(getattr(completion.usage, "prompt_tokens", 0) or _size(body))
        reply_tokens = int(
            getattr(completion.usage, "completion_tokens", 0) or estimate_tokens(written)
        )
    except (AttributeError, TypeError, ValueError, KeyError):
        raise Malformed from None
    problem: Problem | None = None
    if refused:
        text, problem = "", "refused"
    elif choice and choice.finish_reason == "length":
        problem = "cut off"
    elif not text:
        problem = "empty"
    text = text.encode(errors="replace").decode()  # JSON can carry half a surrogate pair
    return Reply(endpoint.redact(text), problem, prompt_tokens, reply_tokens)
