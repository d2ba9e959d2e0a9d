"""Reaching replicas over HTTP. A reply is read only as far as an honest one would go."""

import multiprocessing
import socket
from collections.abc import Sequence
from functools import partial
from http import HTTPStatus
from itertools import combinations
from multiprocessing.pool import ThreadPool

import urllib3

from mempoison.core.errors import InputError
from mempoison.knowledge.client import Client
from mempoison.knowledge.protocol import Request
from mempoison.knowledge.rows import MAX_MANIFEST_BYTES, Manifest, RetrievalError
from mempoison.knowledge.schemes import Scheme
from mempoison.knowledge.server import INSTANCE_BYTES

TIMEOUT_SECONDS = 30
SLOWEST_BYTES_PER_SECOND = 2**20  # a large reply gets this much longer


class _Replica:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        try:
            parts = urllib3.util.parse_url(self.url)
            if parts.scheme not in ("http", "https") or not parts.host:
                raise ValueError(url)
            if parts.auth or parts.query or parts.fragment:
                raise ValueError(url)
            self._pool = urllib3.connection_from_url(self.url, timeout=TIMEOUT_SECONDS)
            found = socket.getaddrinfo(self._pool.host, self._pool.port)
        except ValueError:
            raise InputError(f"{url}: not a server's URL. Write it as http://HOST:PORT.") from None
        except OSError as error:
            raise RetrievalError(f"{url}: {error.strerror}. Check the host's name.") from None
        self._prefix = parts.path or ""
        # Its addresses, and later the name that it gives itself.
        self.marks: set[object] = {address[:2] for *_, address in found}

    def greet(self) -> None:
        self.marks.add(self._call("GET", "instance", None, INSTANCE_BYTES))

    def manifest(self) -> Manifest:
        return Manifest.parse(self._call("GET", "manifest", None, MAX_MANIFEST_BYTES), self.url)

    def ask(self, manifest: Manifest, request: Request) -> bytes:
        path = f"{manifest.version}/{request.dimensions}"
        return self._call("POST", path, request.body, request.reply_bytes(manifest.row_bytes))

    def _call(self, method: str, path: str, body: bytes | None, limit: int) -> bytes:
        """A socket's timeout starts again with each byte, so the whole exchange is timed here."""
        seconds = TIMEOUT_SECONDS + limit / SLOWEST_BYTES_PER_SECOND
        with ThreadPool(1) as helper:  # its thread, unlike an executor's, cannot delay the exit
            try:
                return helper.apply_async(self._exchange, (method, path, body, limit)).get(seconds)
            except multiprocessing.TimeoutError:
                raise RetrievalError(
                    f"{self.url}: no whole answer in {seconds:.0f} seconds. Use another server."
                ) from None

    def _exchange(self, method: str, path: str, body: bytes | None, limit: int) -> bytes:
        try:
            # A redirect could hand this server's share of a query to the other server.
            with self._pool.urlopen(
                method,
                f"{self._prefix}/v1/{path}",
                body,
                retries=False,
                redirect=False,
                preload_content=False,
                decode_content=False,
            ) as response:
                if response.status == HTTPStatus.CONFLICT:
                    raise RetrievalError(
                        f"{self.url}: holds another version than the manifest's, so one of the "
                        "two is stale. Update it, or use another server."
                    )
                if response.status != HTTPStatus.OK:
                    raise RetrievalError(
                        f"{self.url}: answered with HTTP status {response.status}. "
                        "Check that it runs `mempoison kb serve`."
                    )
                return response.read(limit + 1)
        except urllib3.exceptions.HTTPError as error:
            raise RetrievalError(
                f"{self.url}: no answer ({type(error).__name__}). Check that the server is running."
            ) from error


def connect(urls: Sequence[str], scheme: Scheme, manifest: Manifest | None) -> Client:
    """A client for the replicas at `urls`, which must all hold the database of `manifest`.

    With None, it is the one that they all agree on, so at least one must be honest and current.
    """
    replicas = [_Replica(url) for url in urls]
    _refuse_twins(replicas)
    for replica in replicas:
        replica.greet()
    _refuse_twins(replicas)
    manifest = manifest or _agreed_manifest(replicas)
    if manifest.key.simulated:
        raise RetrievalError(f"{urls[0]}: anyone can forge this database's key. Build it again.")
    return Client(manifest, [partial(replica.ask, manifest) for replica in replicas], scheme)


def _refuse_twins(replicas: Sequence[_Replica]) -> None:
    for one, other in combinations(replicas, 2):
        if one.marks & other.marks:
            raise InputError(
                f"{one.url} and {other.url} are the same server, which could work out every "
                "query. Name servers that are run apart."
            )


def _agreed_manifest(replicas: Sequence[_Replica]) -> Manifest:
    first, *others = replicas
    manifest = first.manifest()
    for other in others:
        if other.manifest().version != manifest.version:
            raise RetrievalError(
                f"{first.url} and {other.url} hold different databases, so one is stale or lying. "
                "Give every server a copy of one build."
            )
    return manifest
