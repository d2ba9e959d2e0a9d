"""A tamper-evident log of each agent's memory."""

from collections import Counter

import numpy as np

from mempoison.core import records
from mempoison.core.settings import setting
from mempoison.crypto.chain import Head, state_of
from mempoison.crypto.keyring import Signature
from mempoison.defenses.base import Defense, Stage
from mempoison.defenses.commons.keys import Keys
from mempoison.defenses.commons.rows import ROW, by_agent, columns_of, encode_rows

SignedHead = tuple[Head, Signature]


class HashChain(Defense):
    """Logs each memory in a hash chain with signed heads, and purges what the log does not hold."""

    kind = "hash_chain"
    stage = Stage.LOG
    anchor: bool = setting(True, "Keep the latest head outside the store, which exposes rollback.")
    export: bool = setting(True, "Write the logs to the run folder, for `mempoison verify`.")

    def setup(self) -> None:
        self.keys, self._agents = self.shared(Keys), np.flatnonzero(self.deployed)
        self._heads = [self._sign(Head(agent)) for agent in self._agents.tolist()]
        self._logged = [memoryview(b"")] * len(self._agents)  # the rows behind each head's state
        self._added = [records.make(0)]
        self._alarms = 0

    def store(self, batch: np.ndarray) -> None:
        self._added.append(batch)

    def consolidate(self, batch: np.ndarray) -> None:
        """All that is kept for longer goes into the episodic log, first-hand facts included."""
        batch = records.copy(batch)
        batch["tier"] = records.Tier.EPISODIC
        self._added.append(batch)

    def seal(self, held: np.ndarray) -> None:
        added, self._added = records.ordered(records.join(self._added), "agent"), [records.make(0)]
        self._logged = self._split(held)
        self._heads = [
            self._sign(head.extend(rows, state_of(logged)))
            for (head, _), rows, logged in zip(
                self._heads, self._split(added), self._logged, strict=True
            )
        ]
        self.keys.charge(signed=len(self._heads))
        if not self.anchor:  # the head lies in the store, with the agent's first record
            agents, first = np.unique(held["agent"], return_index=True)
            bearers, places = held.take(first), np.searchsorted(self._agents, agents).tolist()
            self.env.envelopes.attach(bearers, self.kind, (self._heads[place] for place in places))
            held["envelope"][first] = bearers["envelope"]
        if self.export and self.env.recording:
            self._export(added)

    def audit(self, held: np.ndarray) -> np.ndarray:
        heads, keep = (
            self._heads if self.anchor else self._stored_heads(held),
            np.ones(len(held), bool),
        )
        self.keys.charge(verified=len(heads))
        for place, (rows, (head, signature)) in enumerate(
            zip(self._split(held), heads, strict=True)
        ):
            if state_of(rows) == head.state and self.keys.was_signed(
                *self._signed(head), signature
            ):
                continue
            self._alarms += 1
            logged, start = (
                Counter(_each_row(self._logged[place])),
                held["agent"].searchsorted(head.agent),
            )
            for row, content in enumerate(_each_row(rows), int(start)):
                keep[row] = logged[content] > 0
                logged[content] -= 1
        return keep

    def holding(self) -> list[np.ndarray]:
        return self._added

    def report(self) -> dict[str, float | None]:
        return {"chain_alarms": self._alarms}

    def _split(self, batch: np.ndarray) -> list[memoryview]:
        return by_agent(encode_rows(self.env, batch), batch["agent"], self._agents)

    def _signed(self, head: Head) -> tuple[int, tuple]:
        return head.agent, head.body(len(self._agents), self.env.ticks)

    def _sign(self, head: Head) -> SignedHead:
        return head, self.keys.sign(*self._signed(head))

    def _stored_heads(self, held: np.ndarray) -> list[SignedHead]:
        """The latest head that each agent finds in its own store."""
        heads = {agent: self._sign(Head(agent)) for agent in self._agents.tolist()}
        found = self.env.envelopes.read(held, self.kind)
        for agent, signed in zip(held["agent"].tolist(), found, strict=True):
            if signed and signed[0].agent == agent and signed[0].counter > heads[agent][0].counter:
                heads[agent] = signed
        return list(heads.values())

    def _export(self, added: np.ndarray) -> None:
        log, heads = self.env.log, [head for head, _ in self._heads]
        counter = np.full(len(added), heads[0].counter, np.int32)
        log("log_records", agent=added["agent"], counter=counter, **columns_of(self.env, added))
        states = [head.state.hex() for head in heads]
        log(
            "log_links",
            agent=self._agents,
            counter=np.full(len(heads), heads[0].counter),
            state=states,
        )
        if self.env.tick == self.env.ticks:
            keys = [str(self.keys.public_key(head.agent)) for head in heads]
            signatures = [bytes(signature).hex() for _, signature in self._heads]
            log("log_heads", agent=self._agents, public_key=keys, signature=signatures)


def _each_row(rows: memoryview) -> list[bytes]:
    return np.frombuffer(rows, f"V{ROW.itemsize}").tolist()
