"""Where long-term memories are kept."""

from mempoison.agents.stores.base import Store

__all__ = ["Store"]
