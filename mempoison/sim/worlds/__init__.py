"""Worlds supply tasks, apply actions, and know what is true."""

from mempoison.sim.worlds.base import Outcomes, World

__all__ = ["Outcomes", "World"]
