"""Buying decisions that follow from rules, by the same inference as `mempoison kb query`."""

from mempoison.sim.worlds.rules.world import RulesWorld

__all__ = ["RulesWorld"]
