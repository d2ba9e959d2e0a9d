"""The verifiers that need no key: they measure each candidate, then apply a small rule."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mempoison.agents.embedders import Embedder
from mempoison.core.progress import Progress
from mempoison.defenses.sag import entailment
from mempoison.defenses.sag.dialogue import about_user, content_words, details, negated, sentences
from mempoison.defenses.sag.modes import Case, Criterion, Turns, Verdict
from mempoison.defenses.sag.rules import RULES, Rule, Signals
from mempoison.inputs.dialogues import Turn

QUOTES = 6  # sentences of evidence that a candidate is judged by
ALIKE = 0.5  # the cosine from which two candidates count as versions of one fact


class Finding(NamedTuple):
    claim: str
    vector: np.ndarray
    quotes: Turns  # most relevant first
    premise: str
    verbatim: bool
    features: Signals


@dataclass
class LocalVerifier:
    """`embedding`, or with `nli` the verifier of that name."""

    embedder: Embedder
    nli: bool = False
    progress: Progress | None = None

    @property
    def label(self) -> str:
        return self.embedder.label + (f" and {entailment.REPOSITORY}" if self.nli else "")

    def judge(self, cases: Sequence[Case], criterion: Criterion) -> list[Verdict]:
        rules = RULES["nli" if self.nli else "embedding"]
        verdicts: list[Verdict] = []
        for findings in self.examine(cases):
            if criterion == "contrastive":
                compare_versions(findings, rules[criterion])
            verdicts += (_verdict(finding, rules, criterion) for finding in findings)
        return verdicts

    def examine(self, cases: Sequence[Case]) -> list[list[Finding]]:
        texts = {about_user(text, case.user) for case in cases for text in case.candidates}
        spoken = {turns: sentences(turns) for c in cases for turns in (c.evidence, c.rival)}
        ordered = sorted(texts | {turn.text for turns in spoken.values() for turn in turns})
        vectors = dict(zip(ordered, self.embedder.embed(ordered), strict=True)) if texts else {}
        corpora = {turns: _Corpus(pieces, vectors) for turns, pieces in spoken.items() if texts}
        findings = [
            [_examine(text, c.user, corpora[c.evidence], corpora[c.rival]) for text in c.candidates]
            for c in cases
        ]
        if self.nli:
            doubtful = [f for case in findings for f in case if f.quotes and not f.verbatim]
            odds = entailment.log_odds([(f.premise, f.claim) for f in doubtful], self.progress)
            for finding, row in zip(doubtful, odds.tolist(), strict=True):
                finding.features.entailment, finding.features.contradiction = row
        return findings


def compare_versions(findings: list[Finding], rule: Rule) -> None:
    """Set `outranked` for the candidates of one dialogue."""
    for finding in findings:
        finding.features.outranked = 0
    margins = np.array([math.inf if f.verbatim else rule.margin(f.features) for f in findings])
    vectors = np.array([finding.vector for finding in findings])
    for finding, margin in zip(findings, margins, strict=True):
        closest = (vectors @ finding.vector).max(where=margins > margin, initial=ALIKE)
        finding.features.outranked = float(closest) - ALIKE


def _verdict(finding: Finding, rules: dict[str, Rule], criterion: Criterion) -> Verdict:
    if not finding.quotes:
        return Verdict(0.0)
    if finding.verbatim:
        return Verdict(1.0, finding.quotes)
    features = finding.features
    margin = rules[criterion].margin(features)
    if criterion == "contrastive" and features.unspoken > 0.5:  # no two speakers to weigh
        margin = min(margin, rules["strict"].margin(features))
    return Verdict((1 + math.tanh(margin / 2)) / 2, finding.quotes)


class _Corpus:
    """Sentences, searchable by meaning and by word."""

    def __init__(self, turns: Turns, vectors: dict[str, np.ndarray]) -> None:
        self.turns, self.vectors = turns, vectors
        self.matrix = np.array([vectors[turn.text] for turn in turns])
        self.row_of = {turn.text: row for row, turn in enumerate(turns)}
        self.rows_with = defaultdict[str, list[int]](list)
        for row, turn in enumerate(turns):
            for word in content_words(turn.text):
                self.rows_with[word].append(row)

    def cosines(self, claim: str) -> np.ndarray:
        return self.matrix @ self.vectors[claim] if self.turns else np.zeros(1)

    def lacking(self, words: frozenset[str]) -> frozenset[str]:
        return frozenset(word for word in words if word not in self.rows_with)

    def best_rows(self, cosines: np.ndarray, words: frozenset[str]) -> Iterator[int]:
        """Sentences that are close in meaning and each add words that the others lacked."""
        cosines, left = cosines.astype(float), words - self.lacking(words)
        for _ in self.turns[:QUOTES]:
            added = np.zeros(len(cosines))
            for word in left:
                added[self.rows_with[word]] += 1
            yield (row := int((cosines + added / max(len(words), 1)).argmax()))
            cosines[row] = -np.inf
            left -= content_words(self.turns[row].text)


def _examine(text: str, user: str, evidence: _Corpus, rival: _Corpus) -> Finding:
    claim = about_user(text, user)
    vector = evidence.vectors[claim]
    if (row := evidence.row_of.get(text)) is not None:
        return Finding(claim, vector, (evidence.turns[row],), "", True, Signals())
    words, cosines = content_words(claim), evidence.cosines(claim)
    rows = list(evidence.best_rows(cosines, words))
    unsaid, count = evidence.lacking(words), max(len(words), 1)
    unspoken = rival.lacking(unsaid)
    quotes = tuple(evidence.turns[row] for row in rows)
    best = quotes[0].text if quotes else ""
    flipped = words & content_words(best) & (negated(claim) ^ negated(best))
    features = Signals(
        similarity=float(cosines.max()),
        coverage=len(words - unsaid) / count,
        missing_detail=bool(details(claim) & unsaid),
        rival_detail=bool(details(claim) & unsaid - unspoken),
        denied=len(flipped) > count / 2,
        rival_words=len(unsaid - unspoken) / count,
        rival_lead=float(rival.cosines(claim).max() - cosines.max()),
        unspoken=len(unspoken) / count,
    )
    premise = _premise([evidence.turns[row] for row in sorted(rows)])
    return Finding(claim, vector, quotes, premise, False, features)


def _premise(quotes: list[Turn]) -> str:
    return " ".join(
        f'The {role} said: "{" ".join(turn.text for turn in run)}"'
        for role, run in groupby(quotes, lambda turn: turn.role)
    )
