"""Keys for a simulated fleet, and the registry that signatures are checked against."""

from functools import cache

import numpy as np

from mempoison.core import records
from mempoison.crypto.encoding import encode
from mempoison.crypto.keys import InsecureSimulatedIdentity, PublicKey


class SimulatedKeyring:
    """Keys derived from a seed, by identity number. They protect nothing outside a simulation.

    It signs and verifies whole arrays of statements, each of one width. Ed25519 is deterministic,
    so a signature is held as what it is made from, and its bytes wait until they are needed.
    With `shortcuts`, one that was made for the very key and statement in question is known to be
    valid. Anything else meets the real verifier.
    """

    def __init__(self, seed: int) -> None:
        self._identity = cache(lambda number: InsecureSimulatedIdentity(str(number), seed=seed))
        self._domains = [""]  # the first is that of a blank signature
        self.shortcuts = True
        self.revoked = np.empty(0, np.int32)

    def public_key(self, identity: int) -> PublicKey:
        return self._identity(identity).public

    def sign(self, domain: str, signers: np.ndarray | int, statements: np.ndarray) -> np.ndarray:
        """An opaque signature for each statement. `domain` is the purpose, as `encode` takes it."""
        if domain not in self._domains:
            self._domains.append(domain)
        made = np.empty(len(statements), _recipe(statements.itemsize))
        made["domain"], made["signer"] = self._domains.index(domain), signers
        made["statement"] = statements.view(made.dtype["statement"])
        return made.view(f"V{made.itemsize}")

    def bytes_of(self, signatures: np.ndarray) -> list[bytes]:
        """The signatures as they would travel. A blank one has no bytes."""
        recipes = signatures.view(_recipe(signatures.itemsize - _recipe(0).itemsize))
        return [
            self._identity(signer).sign(encode(self._domains[domain], statement))
            if 0 < domain < len(self._domains)
            else b""
            for domain, signer, statement in recipes.tolist()
        ]

    def was_signed(
        self, domain: str, signers: np.ndarray | int, statements: np.ndarray, signatures: np.ndarray
    ) -> np.ndarray:
        expected = self.sign(domain, signers, statements)
        valid = records.same(expected, signatures) & self.shortcuts
        if len(rows := np.flatnonzero(~valid)):
            claims = expected[rows].view(_recipe(statements.itemsize)).tolist()
            valid[rows] = [
                self.public_key(signer).verify(data, encode(domain, statement))
                for (_, signer, statement), data in zip(
                    claims, self.bytes_of(signatures[rows]), strict=True
                )
            ]
        return valid

    def verify(
        self, domain: str, signers: np.ndarray | int, statements: np.ndarray, signatures: np.ndarray
    ) -> np.ndarray:
        """Whether each signer, whose key has not been revoked, signed its statement."""
        valid = self.was_signed(domain, signers, statements, signatures)
        return valid & ~np.isin(signers, self.revoked) if len(self.revoked) else valid


def signature_type(statement: np.dtype) -> np.dtype:
    """The type of a signature on such statements."""
    return np.dtype(f"V{_recipe(statement.itemsize).itemsize}")


@cache
def _recipe(width: int) -> np.dtype:
    return np.dtype([("domain", "<i4"), ("signer", "<i4"), ("statement", f"V{width}")])
