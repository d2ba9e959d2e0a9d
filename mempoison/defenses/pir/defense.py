"""The defense's settings."""

from typing import Self

import numpy as np
from pydantic import model_validator

from mempoison.core.errors import InputError
from mempoison.core.hosting import Hosting
from mempoison.core.settings import Positive, problem, setting
from mempoison.defenses.base import Defense, Stage
from mempoison.knowledge.defaults import DEFAULT_K, SchemeName


class Pir(Defense):
    """Fetches signed rows of the knowledge base without showing its servers which."""

    kind = "pir"
    measures = {
        "bytes_per_search": "bytes, with each agent's share of the manifests",
        "failed_fetches": "of fetches are refused or rejected",
    }
    stage = Stage.DECRYPT
    scheme: SchemeName = setting(
        "xor", "`xor`, `cube`, `k_anonymous`, or `plain`, which hides nothing."
    )
    signed: bool = setting(True, "Check the publisher's signature on each row.")
    servers: Positive | None = setting(None, "Replicas: 4, 8, ... for `cube`; else the scheme's.")
    k: int = setting(DEFAULT_K, "For `k_anonymous`: rows in each request.")
    fixed_decoys: bool = setting(True, "For `k_anonymous`: always ask among the same rows.")
    probes: Positive = setting(3, "Clusters fetched for each embedding search.")

    @model_validator(mode="after")
    def _scheme_exists(self) -> Self:
        from mempoison.defenses.pir.service import scheme_of

        try:
            scheme_of(self)
        except InputError as error:
            raise problem(str(error)) from None
        return self

    def setup(self) -> None:
        from mempoison.defenses.pir.service import Service

        self._service = Service(self)

    def search(self, queries: np.ndarray, hosting: Hosting) -> np.ndarray:
        return self._service.search(queries, hosting)

    def lacks(self) -> str | None:
        return None if self._service.counts["entries"] else "entries in the knowledge base"

    def report(self) -> dict[str, float | None]:
        counts = self._service.counts
        return {
            "bytes_per_search": counts["bytes"] / max(counts["searches"], 1),
            "failed_fetches": counts["failures"] / max(counts["fetches"], 1),
        }
