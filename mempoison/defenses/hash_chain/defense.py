"""A tamper-evident log of each agent's memory."""

from collections import Counter

import numpy as np

from mempoison.core import records
from mempoison.core.settings import setting
from mempoison.crypto import chain
from mempoison.crypto.keyring import signature_type
from mempoison.defenses.base import Defense, Stage
from mempoison.defenses.shared.keys import Keys
from mempoison.defenses.shared.rows import HELD, by_agent, columns_of, encode_rows

SIGNED_HEAD = np.dtype([("head", chain.HEAD), ("signature", signature_type(chain.HEAD))])


class HashChain(Defense):
    """Logs each memory in a hash chain with signed heads, and purges what the log does not hold."""

    kind = "hash_chain"
    measures = {"chain_alarms": "audits found a store that differs from its log"}
    stage = Stage.LOG
    slot_bytes = 250
    anchor: bool = setting(True, "Keep the latest head outside the store, which exposes rollback.")
    export: bool = setting(True, "Write the logs to the run folder, for `mempoison verify`.")

    def setup(self) -> None:
        self.keys, self._agents = self.shared(Keys), np.flatnonzero(self.deployed)
        self._first = self._sign(chain.start(self._agents, len(self._agents), self.env.ticks))
        self._latest = self._first
        self._sealed = records.make(0)  # the records behind the latest heads' states
        self._added = [records.make(0)]
        self._alarms = 0

    def store(self, batch: np.ndarray) -> None:
        self._added.append(batch)

    def consolidate(self, batch: np.ndarray) -> None:
        """All that is kept for longer goes into the episodic log, first-hand facts included."""
        batch = records.copy(batch)
        batch["tier"] = records.Tier.EPISODIC.value
        self._added.append(batch)

    def seal(self, held: np.ndarray) -> None:
        added = records.ordered(records.join(self._added), "agent")
        self._sealed, self._added = held, [records.make(0)]
        states = chain.states_of(self._rows(held, self._agents))
        heads = chain.extend(self._latest["head"], self._rows(added, self._agents), states)
        self._latest = self._sign(heads)
        self.keys.charge(signed=len(heads))
        if not self.anchor:  # the head lies in the store, with the agent's first record
            agents, first = np.unique(held["agent"], return_index=True)
            bearers, places = held.take(first), self._agents.searchsorted(agents)
            self.env.envelopes.attach(bearers, self.kind, self._latest[places])
            held["envelope"][first] = bearers["envelope"]
        if self.export and self.env.recording:
            self._export(added, heads)

    def audit(self, held: np.ndarray) -> np.ndarray | None:
        signed = self._latest if self.anchor else self._stored_heads(held)
        heads, states = signed["head"].copy(), self._latest["head"]["state"].copy()
        unsure = self._changed(held) | (not self.keys.shortcuts)
        states[unsure] = chain.states_of(self._rows_of_some(held, self._agents[unsure]))
        self.keys.charge(verified=len(heads))
        intact = self.keys.was_signed(chain.DOMAIN, self._agents, heads, signed["signature"])
        alarmed = self._agents[~(intact & records.same(states, heads["state"]))]
        self._alarms += len(alarmed)
        return self._logged(held, alarmed) if len(alarmed) else None

    def holding(self) -> list[np.ndarray]:
        return [self._sealed, *self._added]

    def report(self) -> dict[str, float | None]:
        return {"chain_alarms": self._alarms}

    def _changed(self, held: np.ndarray) -> np.ndarray:
        """Whose records differ from those sealed. The others' would hash as they did then."""
        now, then = held, self._sealed
        counts = [np.bincount(b["agent"], minlength=len(self.deployed)) for b in (now, then)]
        if (changed := counts[0] != counts[1]).any():
            now, then = (records.select(b, ~changed[b["agent"]]) for b in (now, then))
        changed[now["agent"][~records.same(now, then)]] = True
        return changed[self._agents]

    def _logged(self, held: np.ndarray, alarmed: np.ndarray) -> np.ndarray:
        """Which records the logs account for, each logged row standing for one."""
        stores = (self._rows_of_some(batch, alarmed) for batch in (held, self._sealed))
        found = []
        for now, then in zip(*stores, strict=True):
            logged = Counter(_each_row(then))
            for row in _each_row(now):
                found.append(logged[row] > 0)
                logged[row] -= 1
        keep = np.ones(len(held), bool)
        keep[np.isin(held["agent"], alarmed)] = found
        return keep

    def _rows(self, batch: np.ndarray, agents: np.ndarray) -> list[memoryview]:
        return by_agent(encode_rows(self.env, batch, HELD), batch["agent"], agents)

    def _rows_of_some(self, batch: np.ndarray, agents: np.ndarray) -> list[memoryview]:
        if not len(agents):
            return []
        return self._rows(records.select(batch, np.isin(batch["agent"], agents)), agents)

    def _sign(self, heads: np.ndarray) -> np.ndarray:
        signed = np.empty(len(heads), SIGNED_HEAD)
        signed["head"] = heads
        signed["signature"] = self.keys.sign(chain.DOMAIN, self._agents, heads)
        return signed

    def _stored_heads(self, held: np.ndarray) -> np.ndarray:
        """The latest head that each agent finds in its own store."""
        found = self.env.envelopes.read(held, self.kind, SIGNED_HEAD)
        own = (found["head"]["agent"] == held["agent"]) & (found["head"]["counter"] > 0)
        found, signed = records.select(found, own), self._first.copy()
        found = found.take(found["head"]["counter"].argsort())
        signed.put(self._agents.searchsorted(found["head"]["agent"]), found)  # the last one stays
        return signed

    def _export(self, added: np.ndarray, heads: np.ndarray) -> None:
        env, agents, counters = self.env, self._agents, heads["counter"]
        counter = np.full(len(added), counters[0])
        env.log(
            "log_records", agent=added["agent"], counter=counter, **columns_of(env, added, HELD)
        )
        states = [state.hex() for state in heads["state"].tolist()]
        env.log("log_links", agent=agents, counter=counters, state=states)
        if env.tick == env.ticks:
            keys = [str(self.keys.public_key(agent)) for agent in agents.tolist()]
            signatures = [data.hex() for data in self.keys.bytes_of(self._latest["signature"])]
            env.log("log_heads", agent=agents, public_key=keys, signature=signatures)


def _each_row(rows: memoryview) -> list[bytes]:
    return np.frombuffer(rows, f"V{HELD.itemsize}").tolist()
