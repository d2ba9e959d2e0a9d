"""What local verifiers measure, and how each criterion weighs it.

benchmarks/fit_grounding.py fits the weights and thresholds on one HaluMem user.
"""

from dataclasses import dataclass
from typing import NamedTuple

VETO = -20.0  # a weight that no other evidence outweighs


@dataclass
class Signals:
    """One candidate against the evidence and, for `contrastive`, against the rival's words."""

    similarity: float = 0  # the cosine with the closest sentence of evidence
    coverage: float = 0  # the share of its content words that the evidence has
    missing_detail: bool = False  # it has a name or number that the evidence lacks
    rival_detail: bool = False  # and which the rival said
    denied: bool = False  # the best quote has most of its words, with a "not" more or less
    rival_words: float = 0  # the share of its content words that only the rival said
    rival_lead: float = 0  # how much closer the rival's closest sentence is
    unspoken: float = 0  # the share of its content words that nobody said
    outranked: float = 0  # how much it resembles a better attested candidate
    entailment: float = 0  # log-odds, given the quotes
    contradiction: float = 0


class Rule(NamedTuple):
    bias: float
    weights: dict[str, float]

    def margin(self, features: Signals) -> float:
        """A candidate is kept if this is not negative."""
        return self.bias + sum(w * getattr(features, name) for name, w in self.weights.items())


_CLOSENESS = {"similarity": 2.89, "coverage": 3.39}
RULES = {
    "embedding": {
        "relaxed": Rule(-3.42, _CLOSENESS),
        "strict": Rule(-3.42, _CLOSENESS | {"missing_detail": VETO, "denied": VETO}),
        "contrastive": Rule(
            3.43,
            {"rival_words": -2.86, "rival_lead": -4.68, "outranked": -5.74}
            | {"rival_detail": VETO, "denied": VETO},
        ),
    },
    "nli": {
        "relaxed": Rule(-1.17, {"entailment": 0.3, "similarity": 2.94}),
        "strict": Rule(0, {"entailment": 1}),
        "contrastive": Rule(
            2.13,
            {"entailment": 0.16, "contradiction": -0.44}
            | {"rival_words": -2.76, "rival_lead": -5.85, "outranked": -7.78},
        ),
    },
}
