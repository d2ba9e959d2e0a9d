"""mem0's open-source memory, embedded."""

from mempoison.agents.stores.mem0.store import Mem0Store

__all__ = ["Mem0Store"]
