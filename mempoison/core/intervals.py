"""Confidence intervals."""

import math


def wilson(share: float, pull: float) -> tuple[float, float]:
    """Wilson's interval. `pull` is the squared quantile over the sample size."""
    centre = share + pull / 2
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
