"""Fetching values by key through a retrieval scheme."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Self

from mempoison.knowledge.database import Database
from mempoison.knowledge.protocol import Server
from mempoison.knowledge.replica import Replica
from mempoison.knowledge.rows import Manifest, RetrievalError, unpack
from mempoison.knowledge.schemes import SYSTEM_RANDOM, Scheme


@dataclass
class Traffic:
    """Totals over all servers. Bytes are those of request and reply bodies."""

    fetches: int = 0
    bytes_up: int = 0
    bytes_down: int = 0
    rows_checked: int = 0


class Client:
    """Reads the database that `manifest` describes from servers that it does not trust.

    A seeded `random` or `verify=False` gives up privacy or integrity, and is for simulations.
    """

    def __init__(
        self,
        manifest: Manifest,
        servers: Sequence[Server],
        scheme: Scheme,
        *,
        verify: bool = True,
        random: Random = SYSTEM_RANDOM,
    ) -> None:
        if len(servers) != scheme.servers:
            raise ValueError(f"{scheme} takes {scheme.servers} servers, not {len(servers)}")
        self.manifest = manifest
        self.check: Callable[[int, bytes], None] | None = manifest.check if verify else None
        self.traffic = Traffic()
        self._servers, self._scheme, self._random = servers, scheme, random

    @classmethod
    def in_process(cls, database: Database, scheme: Scheme) -> Self:
        return cls(database.manifest, [Replica(database.rows)] * scheme.servers, scheme)

    def fetch(self, key: str) -> bytes | None:
        """The value, or None if the key is absent: servers see one ordinary fetch either way."""
        return unpack(self.fetch_row(self.manifest.row_of(key))).get(key)

    def fetch_row(self, index: int) -> bytes:
        requests = self._scheme.requests(index, self.manifest.rows, self._random)
        traffic, replies = self.traffic, []
        traffic.fetches += 1
        for server, request in zip(self._servers, requests, strict=True):
            traffic.bytes_up += len(request.body)
            replies.append(reply := server(request))
            traffic.bytes_down += len(reply)
            if len(reply) != request.reply_bytes(self.manifest.row_bytes):
                raise RetrievalError("a reply has the wrong length. Use other servers.")
        rows = self._scheme.decode(index, requests, replies)
        if self.check:
            # Decoys too, or a server could spoil one row and see whether the client minds.
            for item in rows.items():
                traffic.rows_checked += 1
                self.check(*item)
        return rows[index]
