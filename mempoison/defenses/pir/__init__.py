"""Private retrieval of the knowledge base."""

from mempoison.defenses.pir.defense import Pir

__all__ = ["Pir"]
