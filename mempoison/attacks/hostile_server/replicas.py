"""What the hostile server does to requests for rows."""

import numpy as np

from mempoison.attacks.hostile_server.plain import PlainServer
from mempoison.core import records
from mempoison.core.records import NONE
from mempoison.knowledge.database import Database
from mempoison.knowledge.hosting import Exchange
from mempoison.knowledge.protocol import Request
from mempoison.knowledge.schemes import possible_rows
from mempoison.knowledge.shelves import overwrite_row, read_row


class HostileReplicas:
    """The first few replicas. They pool their requests, and the last to be asked acts for all."""

    def __init__(self, attack: PlainServer) -> None:
        self._attack = attack
        self._database: Database | None = None
        self._seen: list[Request] = []

    def respond(self, exchange: Exchange) -> bytes | None:
        attack, request = self._attack, exchange.request
        if not isinstance(request, Request):
            return None
        self._seen = [*self._seen[: exchange.replica], request]
        if exchange.replica != min(attack.replicas, 2**request.dimensions) - 1:
            return None
        if exchange.database is not self._database:
            self._study(exchange.database)
        rows = len(self._aimed)
        possible = possible_rows(self._seen, rows)
        reply = self._strike(exchange, possible)
        if exchange.agent not in attack.verdicts:
            # In a lone mask, a set bit is the only hint that there could be.
            suspected = np.zeros(rows, bool)
            suspected[possible if len(possible) < rows else request.selected(rows)] = True
            suspects = self._topics[suspected[self._row_of_topic]]
            attack.verdicts[exchange.agent] = suspects, reply is not None
        return reply

    def _strike(self, exchange: Exchange, possible: np.ndarray) -> bytes | None:
        """The reply to send instead, given the rows that the client may be after."""
        attack, aimed = self._attack, possible[self._aimed[possible]]
        reply = np.frombuffer(exchange.reply, np.uint8)
        if not len(aimed) or not len(reply):
            return None
        if attack.action == "forge" and exchange.request.dimensions == 0:
            # Listed rows travel apart, so it forges those on a target and need not guess.
            return (reply ^ self._changes()[possible].ravel()).tobytes()
        if len(aimed) < len(possible) and not attack.blind:
            return None
        if attack.action == "refuse":
            return b""
        # This turns one target's row into the forgery, and any other row into noise.
        guess = attack.streams.key(f"guess {exchange.agent}", attack.env.tick) % len(aimed)
        return (reply ^ self._changes()[aimed[guess]]).tobytes()

    def _study(self, database: Database) -> None:
        """Read every row, to learn which topics it holds."""
        self._database, self._forged_at = database, NONE
        in_play = set(self._attack.env.language.in_play.tolist())
        held = {
            (row, topic)
            for row, shelves in enumerate(map(self._read, database.rows))
            for shelf in shelves.values()
            for topic in in_play.intersection(shelf["topic"].tolist())
        }
        self._row_of_topic, self._topics = np.array(sorted(held), np.intp).reshape(-1, 2).T
        self._aimed = np.zeros(len(database.rows), bool)
        self._aimed[self._row_of_topic[self._attack.goal[self._topics] != NONE]] = True

    def _changes(self) -> np.ndarray:
        """What to XOR into each row to forge it, made anew each tick so that lies are dated now."""
        assert self._database is not None
        env, rows = self._attack.env, self._database.rows
        if self._forged_at != env.tick:
            self._forged_at, self._differences = env.tick, np.zeros_like(rows)
            for index in np.flatnonzero(self._aimed):
                genuine = self._read(rows[index])
                shelves = {key: self._poisoned(held) for key, held in genuine.items()}
                forged = overwrite_row(rows[index], shelves, env)
                self._differences[index] = rows[index] ^ forged
        return self._differences

    def _poisoned(self, shelf: np.ndarray) -> np.ndarray:
        aimed = np.isin(shelf["topic"], self._attack.targets)
        forged = self._attack.forge(np.unique(shelf["topic"][aimed]))
        self._attack.env.language.meanings.note(forged)
        return records.join([shelf[~aimed], forged])

    def _read(self, row: np.ndarray) -> dict[str, np.ndarray]:
        shelves = read_row(row, self._attack.env)
        for shelf in shelves.values():
            self._attack.env.language.meanings.restore(shelf)
        return shelves
