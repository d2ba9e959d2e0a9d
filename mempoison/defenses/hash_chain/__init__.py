"""A tamper-evident log of each memory, and the check of its export."""

from mempoison.defenses.hash_chain.defense import HashChain

__all__ = ["HashChain"]
