"""Ed25519 identities: real ones from the operating system, and insecure ones for simulations."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from mempoison.core.errors import InputError
from mempoison.crypto.encoding import digest

SIGNATURE_BYTES = 64
_SIMULATED = "insecure-simulated-"


@dataclass(frozen=True, slots=True)
class PublicKey:
    """A verification key. Its text form says so if anyone can derive the private half."""

    raw: bytes
    simulated: bool = False

    def verify(self, signature: bytes, message: bytes) -> bool:
        try:
            Ed25519PublicKey.from_public_bytes(self.raw).verify(signature, message)
        except InvalidSignature:
            return False
        return True

    def __str__(self) -> str:
        return f"{_SIMULATED if self.simulated else ''}ed25519:{self.raw.hex()}"

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read what `str(key)` wrote, or raise ValueError."""
        match = re.fullmatch(f"({_SIMULATED})?ed25519:([0-9a-fA-F]{{64}})", text)
        if not match:
            raise ValueError("a public key is 'ed25519:' and 64 hexadecimal digits")
        return cls(bytes.fromhex(match[2]), simulated=bool(match[1]))


class Signer:
    """What both kinds of identity can do. Ask for `Identity` where the key must be secret."""

    def __init__(self, name: str, private: Ed25519PrivateKey, *, simulated: bool) -> None:
        self.name = name
        self.public = PublicKey(private.public_key().public_bytes_raw(), simulated)
        self._private = private

    def sign(self, message: bytes) -> bytes:
        """Sign `message`, which should come from `encoding.encode`."""
        return self._private.sign(message)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, {self.public})"


class Identity(Signer):
    """A secret key drawn from the operating system. There is no way to seed one."""

    @classmethod
    def generate(cls, name: str) -> Self:
        return cls(name, Ed25519PrivateKey.generate(), simulated=False)

    @classmethod
    def load(cls, name: str, path: Path) -> Self:
        """Read an unencrypted PEM key, as `save` or `openssl genpkey -algorithm ed25519` writes."""
        try:
            private = serialization.load_pem_private_key(path.read_bytes(), password=None)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Give a private key file.") from error
        except (ValueError, TypeError, UnsupportedAlgorithm):
            private = None
        if not isinstance(private, Ed25519PrivateKey):
            raise InputError(
                f"{path}: not an unencrypted Ed25519 private key in PEM. "
                "Make one with `openssl genpkey -algorithm ed25519`."
            )
        return cls(name, private, simulated=False)

    def save(self, path: Path) -> None:
        """Write the key to a new file that only its owner can read."""
        pem = self._private.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(pem)


class InsecureSimulatedIdentity(Signer):
    """A key that anyone who knows the seed can derive. It is no `Identity` and cannot be saved."""

    def __init__(self, name: str, *, seed: int) -> None:
        secret = digest("mempoison/simulated-key/1", seed, name)
        super().__init__(name, Ed25519PrivateKey.from_private_bytes(secret), simulated=True)
