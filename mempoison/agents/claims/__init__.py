"""Claim readers: what a text is about, and which texts agree."""

from mempoison.agents.claims.base import ClaimReader

__all__ = ["ClaimReader"]
