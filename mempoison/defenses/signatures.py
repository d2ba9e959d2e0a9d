"""Signed messages and a signed knowledge base."""

import itertools
from typing import Literal, NamedTuple

import numpy as np

from mempoison.core.settings import setting
from mempoison.crypto.keyring import Signature
from mempoison.defenses.base import Defense, Stage
from mempoison.defenses.commons.keys import CONTENT, Keys, contents, once_each

MESSAGE, ENTRY, MANIFEST = "mempoison/message/1", "mempoison/entry/1", "mempoison/manifest/1"
ADDRESSED = (*CONTENT, "agent")


class Seal(NamedTuple):
    sent: int
    serial: int
    signature: Signature | bytes


class Manifest(NamedTuple):
    """All that the knowledge base should hold. Agents get the latest from the publisher itself."""

    version: int
    entries: tuple[tuple, ...]
    signature: Signature | bytes


class Signatures(Defense):
    """Ed25519 on every message, reading, command and knowledge-base entry."""

    kind = "signatures"
    stage = Stage.AUTHENTICATE
    enrolment: Literal["open", "closed"] = setting(
        "open", "Whether identities that appear after the start get keys into the registry."
    )
    shortcuts: bool = setting(True, "Skip checks whose result is certain. Results are the same.")

    def setup(self) -> None:
        self.keys = self.shared(Keys)
        self.keys.shortcuts = self.shortcuts
        self._founders = len(self.env.identities)
        self._serials = itertools.count()
        self._received: tuple[int, set[int]] = (0, set())
        self._published: dict[tuple[int, int], list[tuple]] = {}
        self._manifest = Manifest(0, (), b"")
        self._listed: frozenset[tuple] = frozenset()
        self._alarms = 0

    def send(self, messages: np.ndarray) -> None:
        sign, tick = self.keys.sign, self.env.tick
        signed = zip(
            messages["signer"].tolist(),
            contents(self.env, messages, ADDRESSED),
            self._serials,
            strict=False,
        )
        seals = [
            Seal(tick, serial, sign(signer, (MESSAGE, tick, serial, content)))
            for signer, content, serial in signed
        ]
        self.env.envelopes.attach(messages, self.kind, seals)
        self.keys.charge(signed=len(messages))

    def receive(self, messages: np.ndarray) -> np.ndarray:
        """A message must be its speaker's, in that speaker's role, for this agent, and new."""
        env, verify, speakers = self.env, self.keys.verify, messages["speaker"]
        if self._received[0] != env.tick:
            self._received = env.tick, set()
        tick, serials = self._received
        seals, valid = env.envelopes.read(messages, self.kind), []
        for speaker, content, seal in zip(
            speakers.tolist(), contents(env, messages, ADDRESSED), seals, strict=True
        ):
            fresh = type(seal) is Seal and seal.sent == tick and seal.serial not in serials
            valid.append(fresh and verify(speaker, (MESSAGE, tick, seal.serial, content), seal[2]))
            if valid[-1]:
                serials.add(seal.serial)
        self.keys.charge(verified=len(messages))
        known = self._founders if self.enrolment == "closed" else len(env.identities)
        in_role = env.identities.roles.take(speakers, mode="clip") == messages["role"]
        plausible = (speakers >= 0) & (speakers < known) & in_role & (messages["as_of"] <= tick)
        return plausible & (np.array(valid) | self.exempt(speakers))

    def publish(self, entries: np.ndarray) -> None:
        publisher, listed = self.env.identities.publisher, contents(self.env, entries)
        signatures = [self.keys.sign(publisher, (ENTRY, content)) for content in listed]
        self.env.envelopes.attach(entries, ENTRY, signatures)
        subjects = list(zip(entries["origin"].tolist(), entries["topic"].tolist(), strict=True))
        self._published |= {subject: [] for subject in subjects}
        for subject, content in zip(subjects, listed, strict=True):
            self._published[subject].append(content)
        body = self._manifest.version + 1, tuple(itertools.chain(*self._published.values()))
        self._manifest = Manifest(*body, self.keys.sign(publisher, (MANIFEST, *body)))
        self.keys.charge(signed=len(entries) + 1, verified=int(self.deployed.sum()))
        if self.keys.verify(publisher, (MANIFEST, *body), self._manifest.signature):
            self._listed = frozenset(self._manifest.entries)

    def browse(self, entries: np.ndarray) -> np.ndarray | None:
        """An entry that the manifest lists and the store lacks was deleted or rolled back."""
        self._alarms += not self._listed <= set(contents(self.env, entries))
        # The store is shared, so it can be cleaned only if every agent asks for that.
        return np.array(self._genuine(entries)) if self.deployed.all() else None

    def fetch(self, entries: np.ndarray) -> np.ndarray:
        self.keys.charge(verified=len(entries))
        return once_each(self._genuine, entries)

    def report(self) -> dict[str, float | None]:
        return {"manifest_alarms": self._alarms}

    def _genuine(self, entries: np.ndarray) -> list[bool]:
        publisher, signatures = (
            self.env.identities.publisher,
            self.env.envelopes.read(entries, ENTRY),
        )
        return [
            content in self._listed
            and self.keys.verify(publisher, (ENTRY, content), signature or b"")
            for content, signature in zip(contents(self.env, entries), signatures, strict=True)
        ]
