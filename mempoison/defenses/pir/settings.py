"""The defense's settings."""

from mempoison.core.settings import Positive, Settings, setting
from mempoison.knowledge.defaults import DEFAULT_K, SchemeName


class PirSettings(Settings):
    scheme: SchemeName = setting(
        "xor", "`xor`, `cube`, `k_anonymous`, or `plain`, which hides nothing."
    )
    signed: bool = setting(True, "Check the publisher's signature on each row.")
    servers: Positive | None = setting(None, "Replicas: 4, 8, ... for `cube`; else the scheme's.")
    k: int = setting(DEFAULT_K, "For `k_anonymous`: rows in each request.")
    fixed_decoys: bool = setting(True, "For `k_anonymous`: always ask among the same rows.")
    probes: Positive = setting(3, "Clusters fetched for each embedding search.")
