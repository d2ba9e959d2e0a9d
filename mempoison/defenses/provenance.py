"""Proof of who first said a thing."""

import numpy as np

from mempoison.core import records
from mempoison.core.env import Env
from mempoison.core.records import NONE, Kind, Role
from mempoison.core.settings import setting
from mempoison.core.streams import Streams
from mempoison.crypto.keys import SIGNATURE_BYTES
from mempoison.crypto.paths import ANYONE, Hop, PathVerifier, extend
from mempoison.defenses.base import Defense, Stage
from mempoison.defenses.commons.keys import Keys, contents

NAME = "provenance"
CLAIM = ("topic", "value", "number", "as_of")  # what a relay must keep; it may change the wording
ECHO = 0.01  # the weight of a further copy: it is retrieved only if nothing else is


class Attribution:
    """For other defenses: which agents check origins, and a verifier to share."""

    def __init__(self, env: Env, streams: Streams) -> None:
        self.checked_by = np.zeros(len(env.agents), bool)
        self.verifier: PathVerifier | None = None


class Provenance(Defense):
    """A relay carries its origin's signed words, and a signature for every hop since."""

    kind = NAME
    stage = Stage.ATTRIBUTE
    uses_claims = True
    count_once: bool = setting(True, "Retrieve only one copy of an origin's claim.")

    def setup(self) -> None:
        self.keys, attribution = self.shared(Keys), self.shared(Attribution)
        attribution.checked_by |= self.deployed
        self.verifier = attribution.verifier = PathVerifier(self.keys)

    def send(self, messages: np.ndarray) -> None:
        """Extend the path of a claim that has one. Anything else, the sender signs as its own."""
        env, hops = self.env, []
        for path, claim, (text, origin, signer, recipient) in zip(
            env.envelopes.read(messages, NAME),
            contents(env, messages, CLAIM),
            contents(env, messages, ("text", "origin", "signer", "agent")),
            strict=True,
        ):
            if path and path[1] == origin and path[3] in (signer, ANYONE) and path[0][0] == claim:
                hops.append(extend(self.keys, path, path.statement, signer, recipient))
            else:
                hops.append(extend(self.keys, None, (claim, text), signer, recipient))
        env.envelopes.attach(messages, NAME, hops)
        self.keys.charge(signed=len(hops))
        relayed = (
            len(hop.statement[1]) + SIGNATURE_BYTES * (hop.length - 1) for hop in hops if hop[5]
        )
        env.costs["bytes"] += sum(relayed)

    def publish(self, entries: np.ndarray) -> None:
        self.send(entries)

    def receive(self, messages: np.ndarray) -> np.ndarray:
        speakers, paths = messages["speaker"], self.env.envelopes.read(messages, NAME)
        self.keys.charge(verified=sum(path.length for path in paths if path))
        # News becomes its witness's own word, and a worked example is its speaker's own reasoning.
        told = self.env.identities.roles.take(speakers, mode="clip") == Role.SOURCE
        own = (told & (messages["origin"] == messages["agent"])) | (messages["kind"] == Kind.TRACE)
        origins = np.where(own, speakers, messages["origin"])
        last_hops = zip(
            origins.tolist(), speakers.tolist(), messages["agent"].tolist(), strict=True
        )
        valid = [
            type(path) is Hop
            and path[1:4] == last_hop
            and path.statement[0] == claim
            and self.verifier.verify(path)
            for path, last_hop, claim in zip(
                paths, last_hops, contents(self.env, messages, CLAIM), strict=True
            )
        ]
        return np.array(valid) | self.exempt(speakers) | self.exempt(origins)

    def recall(self, held: np.ndarray) -> np.ndarray | None:
        if not self.count_once:
            return None
        claims = records.keyed(
            *(held[name] for name in ("agent", "origin", "topic", "value", "as_of"))
        )
        weights = np.where(held["kind"] == Kind.CLAIM.value, ECHO, 1.0)
        weights[np.unique(claims, return_index=True)[1]] = 1
        return weights


def signed_words(defense: Defense, batch: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each record's origin and the very text that it signed; NONE and "" without a valid path."""
    verifier = defense.shared(Attribution).verifier
    paths = [
        path if verifier and type(path) is Hop and verifier.verify(path) else None
        for path in defense.env.envelopes.read(batch, NAME)
    ]
    origins = np.array([path.origin if path else NONE for path in paths], np.int32)
    return origins, [path.statement[1] if path else "" for path in paths]
