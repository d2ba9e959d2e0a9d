"""The server named by OPENAI_BASE_URL: sending a batch to it, and explaining its failures."""

import json
import os
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from mempoison.agents.llm.access import Access
from mempoison.core.errors import InputError

if TYPE_CHECKING:
    from openai import OpenAI

Request = TypeVar("Request")
Result = TypeVar("Result")
RESUME = "The replies so far are cached, so running it again goes on from here."
SHORTEST_SECRET = 8  # local servers take placeholders such as "x", which occur in any text


class ModelError(InputError):
    """A model cannot be asked now: no endpoint, a failing one, a replay miss or a spent budget."""


class Endpoint:
    def __init__(self) -> None:
        self.access = Access.current()
        self.url = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/")
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()

    def send_all(
        self,
        requests: Mapping[str, Request],
        send: Callable[["OpenAI", Request], Result],
        keep: Callable[[dict[str, Result]], None],
    ) -> None:
        """Send requests side by side, and hand their results, by key, to `keep` as they come.

        After a failure no new call starts, but those under way are kept: they were paid for.
        """
        if not requests:
            return
        client, access = self._connect(), self.access
        granted = access.ledger.reserve(len(requests), access.max_calls)
        queue = iter(list(requests.items())[:granted])
        failures: list[BaseException] = []
        running: dict[Any, str] = {}
        with ThreadPoolExecutor(access.concurrency) as pool:
            finished: dict[str, Result] = {}
            while True:
                room = 0 if failures else access.concurrency - len(running)
                running |= {pool.submit(send, client, body): k for k, body in islice(queue, room)}
                if finished:
                    keep(finished)
                if not running:
                    break
                done = {call: running.pop(call) for call in wait(running, None, FIRST_COMPLETED)[0]}
                failures += filter(None, (call.exception() for call in done))
                finished = {
                    key: call.result() for call, key in done.items() if not call.exception()
                }
        if failures:
            raise self._explain(failures[0]) from None
        if granted < len(requests):
            raise ModelError(
                f"The budget of {access.max_calls} model calls is spent. {RESUME} "
                "--max-calls raises the budget, and --dry-run estimates what is needed."
            )

    def redact(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_SECRET else text

    def _connect(self) -> "OpenAI":
        if self.access.replay:
            raise ModelError(
                "Replay: a request is not in the cache. Use the OPENAI_BASE_URL, MEMPOISON_CACHE, "
                "settings and seed of the recorded run, or leave out --replay."
            )
        if not _address(self.url):
            raise ModelError(
                f"OPENAI_BASE_URL is {'not an http(s) address' if self.url else 'not set'}. "
                "Set it to your endpoint, such as https://api.openai.com/v1 or "
                "http://127.0.0.1:8000/v1, and OPENAI_API_KEY to its key if it has one."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("OPENAI_API_KEY holds a line break or a non-ASCII character.")
        return _client(self.url, self._key or "none", self.access.timeout, self.access.retries)

    def _explain(self, error: BaseException) -> BaseException:
        import openai

        tries = f"in {self.access.retries + 1} tries"
        match error:
            case openai.AuthenticationError():  # its message may quote part of the key
                cause = "refused the key. Check OPENAI_API_KEY."
            case openai.APITimeoutError():
                cause = (
                    f"did not answer within {self.access.timeout:g} s {tries}. "
                    "Lower MEMPOISON_CONCURRENCY or raise MEMPOISON_TIMEOUT."
                )
            case openai.APIConnectionError():
                cause = f"could not be reached {tries}. Is the server running?"
            case openai.APIStatusError():
                body = error.body.get("message") if isinstance(error.body, dict) else None
                said = " ".join(self.redact(str(body or error.message)).split())[:300]
                remedy = {
                    404: "Check the model's name, and that OPENAI_BASE_URL ends as in /v1.",
                    429: "Lower MEMPOISON_CONCURRENCY, or check your quota.",
                }.get(error.status_code, "")
                cause = f"answered {error.status_code}: {said!r}. {remedy}".rstrip()
            case Malformed() | openai.APIError() | json.JSONDecodeError():
                cause = "did not answer as the OpenAI API does. Check OPENAI_BASE_URL."
            case _:
                return error
        return ModelError(f"{_address(self.url)} {cause} {RESUME}")


class Malformed(Exception):
    """A response lacks what the API promises. The library does not check."""


def _address(url: str) -> str:
    """The URL without its password, path and query, which may be secret. Empty if it is invalid."""
    try:
        parts = urlsplit(url)
        port = f":{parts.port}" if parts.port else ""
    except ValueError:
        return ""
    valid = parts.scheme in ("http", "https") and parts.hostname and url.isprintable()
    return f"{parts.scheme}://{parts.hostname}{port}" if valid else ""


@cache
def _client(url: str, key: str, timeout: float, retries: int) -> "OpenAI":
    from openai import OpenAI

    return OpenAI(base_url=url, api_key=key, timeout=timeout, max_retries=retries)
