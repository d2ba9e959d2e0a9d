"""Attacks, one module each. They act only on the simulated agents, with harmless payloads."""

from mempoison.attacks.base import ANY_WRONG, UNSCORED, Attack, Capability, Meter, Observation

__all__ = ["ANY_WRONG", "UNSCORED", "Attack", "Capability", "Meter", "Observation"]
