"""The stack to deploy."""

from mempoison.defenses.base import Defense

LAYERS = ("signatures", "provenance", "hash_chain", "reputation", "sensor_fusion", "cusum")


class Recommended(Defense):
    """Signatures, provenance, a hash chain, reputation, and checks on any sensors."""

    kind = "recommended"

    def layers(self) -> list[Defense]:
        where = {"share": self.share, "placement": self.placement}
        return [Defense.parse({"kind": kind, **where}) for kind in LAYERS]
