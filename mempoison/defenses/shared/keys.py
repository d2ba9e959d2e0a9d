"""The fleet's keys."""

from mempoison.core.env import Env
from mempoison.core.streams import Streams
from mempoison.crypto.keyring import SimulatedKeyring
from mempoison.crypto.keys import SIGNATURE_BYTES


class Keys(SimulatedKeyring):
    """Every identity is in the registry from the moment it appears, until it is revoked."""

    def __init__(self, env: Env, streams: Streams) -> None:
        super().__init__(streams.key("keys"))
        self._costs = env.costs

    def charge(self, signed: int = 0, verified: int = 0) -> None:
        """Count what a deployment would pay, whatever shortcuts the simulation takes."""
        self._costs["signatures"] += signed
        self._costs["bytes"] += signed * SIGNATURE_BYTES
        self._costs["verifications"] += verified
