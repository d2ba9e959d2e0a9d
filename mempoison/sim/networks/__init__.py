"""Who talks to whom."""

from mempoison.sim.networks.base import Network, Topology

__all__ = ["Network", "Topology"]
