"""The knowledge base's host lies to chosen queries, as far as it can tell them from the rest."""

from mempoison.attacks.hostile_server.attack import HostileServer

__all__ = ["HostileServer"]
