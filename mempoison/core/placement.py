"""Choosing the agents that an attack or defense is placed on."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from mempoison.core.errors import suggest
from mempoison.core.settings import problem
from mempoison.core.streams import Streams

RULES = ("random", "hubs")


def _check(placement: Any) -> Any:
    if isinstance(placement, list) and placement:
        return [str(name) for name in placement]
    if placement not in RULES:
        raise problem(f"expected random, hubs or a list of names. {suggest(placement, RULES)}")
    return placement


Placement = Annotated[str | list[str], BeforeValidator(_check)]


def portion(share: float, total: int) -> int:
    """A share of `total`, rounded, and at least one unless the share is zero."""
    return max(round(share * total), share > 0)


def place(
    placement: Placement, share: float, names: Sequence[str], degrees: np.ndarray, streams: Streams
) -> np.ndarray:
    """The chosen agents, in order."""
    if isinstance(placement, list):
        numbers = {name: number for number, name in enumerate(names)}
        return np.unique([numbers[name] for name in placement]).astype(np.int32)
    order = streams.shuffled("placement", 0, np.arange(len(names), dtype=np.int32))
    if placement == "hubs":
        order = order[np.argsort(-degrees[order], kind="stable")]
    return np.sort(order[: portion(share, len(names))])
