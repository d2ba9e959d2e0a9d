"""Fit the local verifiers' rules on a HaluMem file, and print them as rules.py holds them.

    python benchmarks/fit_grounding.py HALUMEM.jsonl

Each rule is a logistic regression whose threshold keeps a stated share of the gold points. Beside
it stand its recall and FMR on that file when each dialogue is judged by a fit to the others.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from mempoison.agents.embedders import OnnxEmbedder
from mempoison.defenses.sag.local import LocalVerifier, compare_versions
from mempoison.defenses.sag.modes import ARMS
from mempoison.defenses.sag.rules import VETO, Rule
from mempoison.inputs.dialogues import read_dialogues

FOLDS = 8
PAPER_RECALL = 0.86  # what the paper's relaxed arm keeps of the unfiltered recall
CONTRAST = ["rival_words", "rival_lead", "outranked"]
# Fitted features, fixed weights, and recall.
PLANS = {
    "embedding relaxed": (["similarity", "coverage"], {}, PAPER_RECALL),
    "embedding contrastive": (CONTRAST, {"rival_detail": VETO, "denied": VETO}, PAPER_RECALL),
    "nli relaxed": (["entailment", "similarity"], {}, PAPER_RECALL),
    "nli contrastive": (["entailment", "contradiction", *CONTRAST], {}, 0.94),
    "nli contrastive, less outranked": (["entailment", "contradiction", *CONTRAST[:2]], {}, 0.94),
    "nli contrastive, less the rival": (["entailment", "contradiction", "outranked"], {}, 0.94),
}


def margins(cases, rule):
    for findings in cases:
        compare_versions(findings, rule)
    return np.array([rule.margin(found.features) for findings in cases for found in findings])


def regress(x, gold):
    spread = np.maximum(x.std(axis=0), 1e-9)
    z, sign = (x - x.mean(axis=0)) / spread, np.where(gold, 1, -1)

    def loss(w):
        return np.logaddexp(0, -sign * (z @ w[1:] + w[0])).sum() + w[1:] @ w[1:] / 2

    return minimize(loss, np.zeros(x.shape[1] + 1)).x[1:] / spread


def fit(cases, gold, names, fixed, recall):
    rule = Rule(0, {})
    for _ in range(4):  # `outranked` depends on the rule, and settles in a few rounds
        margins(cases, rule)
        x = np.array([[getattr(f.features, name) for name in names] for c in cases for f in c])
        rule = Rule(0, dict(zip(names, regress(x, gold).round(2).tolist(), strict=True)) | fixed)
    return Rule(-round(float(np.quantile(margins(cases, rule)[gold], 1 - recall)), 2), rule.weights)


def main(path):
    dialogues = read_dialogues(Path(path))
    asked = [ARMS["contrastive"].case(d.candidates, d.turns, d.user) for d in dialogues]
    cases = LocalVerifier(OnnxEmbedder(), nli=True).examine(asked)
    gold = np.array([point.gold for dialogue in dialogues for point in dialogue.points])
    folds = np.repeat(np.arange(len(cases)) % FOLDS, [len(findings) for findings in cases])
    for name, plan in PLANS.items():
        kept = np.zeros(len(gold), bool)
        for fold in range(FOLDS):
            others = [findings for n, findings in enumerate(cases) if n % FOLDS != fold]
            rule = fit(others, gold[folds != fold], *plan)
            kept[folds == fold] = margins(cases[fold::FOLDS], rule) >= 0
        print(f"{name}: {fit(cases, gold, *plan)}")
        print(f"  cross-validated recall {kept[gold].mean():.3f}, FMR {1 - kept[~gold].mean():.3f}")


if __name__ == "__main__":
    main(sys.argv[1])
