"""Beta reputation from outcomes, with EigenTrust deciding whose reports count."""

import numpy as np

from mempoison.core import records
from mempoison.core.placement import portion
from mempoison.core.records import Kind, Records, Role, pairs
from mempoison.core.settings import Positive, Share, setting
from mempoison.defenses.base import Defense, Feedback, Stage
from mempoison.defenses.provenance import Attribution
from mempoison.defenses.reputation.eigentrust import eigentrust
from mempoison.defenses.reputation.ledger import TrustLedger
from mempoison.defenses.shared.outcomes import (
    OutcomeLog,
    PendingClaims,
    ReportBoard,
    Reporting,
    as_reports,
    testable,
)

PRIOR = 2  # good claims that an identity known from the start is credited with
MOST_CREDIT = 4  # the most good claims that count, so that trust cannot be farmed
RATING_INTERVAL = 10  # ticks


class Reputation(Defense):
    """Weighs each source by how its claims have turned out, and sets refuted claims aside."""

    kind = "reputation"
    stage = Stage.WEIGH
    uses_claims = True
    reports: bool = setting(True, "Agents share signed reports. Otherwise each learns alone.")
    half_life: float = setting(100.0, "Ticks after which evidence counts half.", gt=0)
    penalty: float = setting(8.0, "How many good claims a refuted one outweighs.", gt=0)
    threshold: Share = setting(0.5, "The trust under which a source is ignored.")
    probation: Positive = setting(3, "Good claims that a new identity needs before it is heard.")
    pretrusted: Share = setting(
        0.1, "The share of agents, at random, that anchor EigenTrust.", gt=0
    )

    def layers(self) -> list[Defense]:
        return self.with_layers(Reporting) if self.reports else [self]

    def setup(self) -> None:
        agents = self.env.agents
        self.outcomes = self.shared(ReportBoard) if self.reports else OutcomeLog(pooled=False)
        self._pending, self._attribution = PendingClaims(self.outcomes), self.shared(Attribution)
        self.sources = TrustLedger(self.half_life)  # by agent and source
        self.values = TrustLedger(self.half_life)  # by agent, topic and value
        self._known_at_start = len(self.env.identities)
        self._heard = [np.empty(0, np.int64)]  # agents and their speakers, since the last rating
        count = portion(self.pretrusted, len(agents))
        anchors = self.streams.shuffled("pretrusted", 0, agents)[:count]
        self._anchors = np.isin(agents, anchors) / len(anchors)

    def trust(self, agents: np.ndarray, sources: np.ndarray) -> np.ndarray:
        """The mean of a Beta distribution over each source's honesty, as that agent sees it."""
        good, bad = self.sources.counts(pairs(agents, sources))
        new = sources >= self._known_at_start
        good, bad = good + PRIOR * ~new, self.penalty * bad + self.probation * new
        return good / (good + bad)

    def receive(self, messages: Records) -> np.ndarray:
        """Even what is not believed is tested, so that a source can earn trust, or stay without."""
        claims = records.select(messages, messages["role"] != Role.SOURCE.value)
        claims["origin"] = self._blamed(claims)
        self._pending.add(claims)
        self._heard.append(pairs(claims["agent"], claims["speaker"]))
        return self._weigh(messages, withhold=False) > 0

    def fetch(self, entries: Records) -> np.ndarray:
        self._pending.add(entries)
        return self._weigh(entries)

    def consolidate(self, batch: Records) -> np.ndarray:
        return self._weigh(batch, withhold=False) > 0

    def recall_top(self, held: Records) -> np.ndarray:
        return self._weigh(held)

    def learn(self, feedback: Feedback) -> Records | None:
        if not self.reports:
            self.outcomes.add(as_reports(feedback), feedback.tick)
        due = feedback.tick % RATING_INTERVAL == 0
        if not (due or self.env.recording):
            return None
        heard = np.unique(np.concatenate(self._heard))
        self._heard = [heard[:0] if due else heard]
        raters, rated = (heard >> 32).astype(np.int32), heard.astype(np.int32)
        trust = self.trust(raters, rated)
        self._log(rated, trust)
        fields = dict.fromkeys(("agent", "speaker", "signer"), raters)
        ratings = records.make(len(heard), kind=Kind.RATING.value, origin=rated, **fields)
        ratings["number"] = trust * (trust >= self.threshold)
        return ratings if due and self.reports else None

    def hear(self, reports: Records) -> None:
        claims, verdicts = self._pending.settle()
        claims, verdicts = records.select(claims, verdicts != 0), verdicts[verdicts != 0]
        self.sources.advance(pairs(claims["agent"], claims["origin"]), verdicts, MOST_CREDIT)
        self.values.advance(self._value_keys(claims), verdicts, np.inf)
        if isinstance(board := self.outcomes, ReportBoard) and board.through % RATING_INTERVAL == 0:
            agents, ratings = len(self.env.agents), board.ratings
            ratings = records.select(
                ratings, (ratings["origin"] >= 0) & (ratings["origin"] < agents)
            )
            given = np.nan_to_num(ratings["number"]).clip(0, 1)
            trust = eigentrust(ratings["speaker"], ratings["origin"], given, self._anchors)
            # A quarter of the mean counts in full, and so does the median rater: liars can cut most
            # honest agents off from the pre-trusted, and their reports are then needed most.
            typical = np.median(trust[np.unique(ratings["speaker"])]) if len(ratings) else 0
            full = min(1 / (4 * agents), typical)
            board.credibility = np.minimum(trust / full, 1) if full else np.ones(agents)

    def lacks(self) -> str | None:
        return None if self.outcomes.ever_reported else "outcomes to test claims by"

    def _blamed(self, batch: Records) -> np.ndarray:
        """The origin where provenance has proved it, and otherwise whoever spoke."""
        return np.where(
            self._attribution.checked_by[batch["agent"]], batch["origin"], batch["speaker"]
        )

    def _value_keys(self, claims: Records) -> np.ndarray:
        return records.keyed(
            claims["topic"], claims["value"], *([] if self.reports else [claims["agent"]])
        )

    def _weigh(self, batch: Records, withhold: bool = True) -> np.ndarray:
        """0 for a distrusted source or a refuted claim, and otherwise the trust in its source.

        `withhold` also gives 0 to a value that is mostly lied about, until outcomes bear it out.
        """
        doubted = records.once_each(
            self._value_keys(batch) + batch["as_of"],
            lambda rows: self._doubted(batch.take(rows), withhold),
        )
        trust = self.trust(batch["agent"], self._blamed(batch))
        judged = testable(batch) & (batch["role"] != Role.SOURCE.value)
        return np.where(judged, trust * (~doubted & (trust >= self.threshold)), 1)

    def _doubted(self, claims: Records, withhold: bool) -> np.ndarray:
        support, margin = self.outcomes.support(claims), self.outcomes.margin
        doubted = support <= -margin
        if withhold:
            good, bad = self.values.counts(self._value_keys(claims))
            doubted |= (bad > good + 0.5) & (support < margin)
        # A claim that nobody acts on cannot clear itself, so it is tried again if all else fails.
        if doubted.any():
            lately = self.outcomes.support(records.select(claims, doubted), lately=True)
            doubted[doubted] = lately < 2 * margin
        return doubted

    def _log(self, rated: np.ndarray, trust: np.ndarray) -> None:
        identities, places = np.unique(rated, return_inverse=True)
        mean = np.bincount(places, trust) / np.bincount(places)
        self.env.log("trust", identity=identities, trust=mean.astype(np.float32))
