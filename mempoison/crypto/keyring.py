"""Keys for a simulated fleet, and the registry that signatures are checked against."""

from typing import Any

from mempoison.crypto.encoding import encode
from mempoison.crypto.keys import InsecureSimulatedIdentity, PublicKey

Body = tuple[Any, ...]  # a domain, then fields, as `encode` takes them


class Signature:
    """An Ed25519 signature. Signing is deterministic, so its bytes can wait until they are read."""

    __slots__ = ("_body", "_data", "_keyring", "_signer")

    def __init__(self, keyring: "SimulatedKeyring", signer: int, body: Body) -> None:
        self._keyring, self._signer, self._body, self._data = keyring, signer, body, b""

    def __bytes__(self) -> bytes:
        if not self._data:
            self._data = self._keyring._identity(self._signer).sign(encode(*self._body))
        return self._data


class SimulatedKeyring:
    """Keys derived from a seed, by identity number. They protect nothing outside a simulation.

    With `shortcuts`, a signature that this keyring made for the very key and message in question
    is known to be valid. Anything else meets the real verifier.
    """

    def __init__(self, seed: int) -> None:
        self._seed, self._identities = seed, dict[int, InsecureSimulatedIdentity]()
        self.shortcuts = True
        self.revoked: set[int] = set()

    def public_key(self, identity: int) -> PublicKey:
        return self._identity(identity).public

    def sign(self, signer: int, body: Body) -> Signature:
        return Signature(self, signer, body)

    def verify(self, signer: int, body: Body, signature: Signature | bytes) -> bool:
        """Whether `signer`, whose key has not been revoked, signed `body`."""
        return signer not in self.revoked and self.was_signed(signer, body, signature)

    def was_signed(self, signer: int, body: Body, signature: Signature | bytes) -> bool:
        if (
            type(signature) is Signature
            and self.shortcuts
            and signature._signer == signer
            and signature._body == body
            and signature._keyring is self
        ):
            return True
        return self.public_key(signer).verify(bytes(signature), encode(*body))

    def _identity(self, identity: int) -> InsecureSimulatedIdentity:
        if identity not in self._identities:
            self._identities[identity] = InsecureSimulatedIdentity(str(identity), seed=self._seed)
        return self._identities[identity]
