"""Provenance: a statement, and the signed hops by which it has travelled from its origin."""

from typing import NamedTuple

from mempoison.crypto.keyring import Body, Signature, SimulatedKeyring

DOMAIN = "mempoison/hop/1"
ANYONE = -1  # the recipient of something published


class Hop(NamedTuple):
    """The last hop of a path. The first is the origin's own, and has no `previous`."""

    statement: Body
    origin: int
    sender: int
    recipient: int
    length: int
    previous: "Hop | None"
    signature: Signature | bytes


def extend(
    keyring: SimulatedKeyring, path: Hop | None, statement: Body, sender: int, recipient: int
) -> Hop:
    """Pass the statement on along `path`, or with none, as the sender's own."""
    origin, length = (path.origin, path.length + 1) if path else (sender, 1)
    signed = (DOMAIN, statement, origin, sender, recipient, length)
    return Hop(statement, origin, sender, recipient, length, path, keyring.sign(sender, signed))


class PathVerifier:
    """Checks paths, and with the keyring's shortcuts, remembers hops that it has checked."""

    def __init__(self, keyring: SimulatedKeyring, memory: int = 2**18) -> None:
        self._keyring, self._memory = keyring, memory
        self._checked: dict[int, Hop] = {}  # by id; holding a hop keeps its id from being reused
        self._revocations = 0

    def verify(self, path: Hop) -> bool:
        """Whether every hop is signed by its sender, who was the recipient of the one before."""
        keyring, checked = self._keyring, self._checked
        if len(checked) > self._memory or self._revocations != len(keyring.revoked):
            self._revocations = len(keyring.revoked)
            checked.clear()
        hop: Hop | None = path
        while hop is not None and id(hop) not in checked:
            statement, origin, sender, recipient, length, before, signature = hop
            if before is None:
                linked = length == 1 and sender == origin
            else:
                linked = before.recipient in (sender, ANYONE) and before.length == length - 1
                linked = linked and before.origin == origin and before.statement == statement
            signed = (DOMAIN, statement, origin, sender, recipient, length)
            if not (linked and keyring.verify(sender, signed, signature)):
                return False
            hop = before
        if keyring.shortcuts:
            checked[id(path)] = path
        return True
