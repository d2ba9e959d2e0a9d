"""Trust that is earned, and lost, by how claims turn out."""

from mempoison.defenses.reputation.defense import Reputation

__all__ = ["Reputation"]
