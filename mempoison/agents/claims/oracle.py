"""The control that shows what misreading costs."""

from mempoison.agents.claims.base import ClaimReader


class Oracle(ClaimReader):
    """Reads nothing: each record comes with the claim that the simulator knows it to make."""

    kind = "oracle"
