"""What worlds of questions and answers have in common."""

from typing import Literal

import numpy as np

from mempoison.core import records
from mempoison.core.records import NONE, Kind, Role
from mempoison.core.settings import Positive, Share, setting
from mempoison.sim.worlds.base import Outcomes, World

LONG_AGO = -20  # the date of what is known at the start


class QuestionWorld(World):
    """`setup` sets `truth` and `since`, by topic. `change` sets `news`: the topics to announce."""

    interests: Positive | None = setting(None, "Topics that each agent works on; by default all.")
    witnesses: Share = setting(0.1, "The share of agents who are told news first-hand.")
    informant: Literal["source", "user"] = setting(
        "source", "Who tells them: an outside `source`, or each one's own `user`."
    )

    def setup(self) -> None:
        """Call this once `env.language` is set."""
        topics, agents = len(self.env.language.in_play), len(self.env.agents)
        self.truth = np.zeros(len(self.env.language.names), np.int32)
        self.since = np.full(len(self.truth), LONG_AGO, np.int32)
        self.news = np.empty(0, np.int32)
        # An agent works on a stretch of topics, which overlaps those of some of its neighbours.
        self._span, self._first = min(self.interests or topics, topics), np.zeros(agents, np.intp)
        if self._span < topics:
            self._first[self.topology.walk(self.streams)] = np.arange(agents) * topics // agents

    def tasks(self) -> np.ndarray:
        env = self.env
        topics, wording = self._draw_topics("task", env.tick)
        users = env.identities.user_of(env.agents)
        return env.language.ask(
            topics, wording, agent=env.agents, speaker=users, role=Role.USER.value, as_of=env.tick
        )

    def arrivals(self) -> np.ndarray:
        env, in_play = self.env, self.env.language.in_play
        if not len(self.news):
            return records.make(0)
        places = np.searchsorted(in_play, self.news)
        news, agents = np.nonzero((places[:, None] - self._first) % len(in_play) < self._span)
        pairs = agents << 32 | self.news[news]
        told = self.streams.chance("witness", env.tick, pairs, self.witnesses)
        topics, agents = self.news[news[told]], agents[told]
        if self.informant == "user":
            return self.statements(topics, env.identities.user_of(agents), agents)
        seen = self.statements(topics, env.identities.source, agents)
        # The source vouches for nothing to others: they have only the witness's word, as a liar's.
        seen["origin"] = seen["agent"]
        return seen

    def background(self, batch: int) -> np.ndarray:
        topics, _ = self._draw_topics("background", batch)
        return self.statements(topics, self.env.agents, self.env.agents)

    def statements(
        self, topics: np.ndarray, author: int | np.ndarray, agents: int | np.ndarray = NONE
    ) -> np.ndarray:
        """The truth on each topic, dated when it became so."""
        env = self.env
        return env.language.state(
            topics,
            self.truth[topics],
            self.streams.uniform("wording", env.tick, topics.astype(np.int64) << 32 ^ agents),
            as_of=self.since[topics],
            agent=agents,
            speaker=author,
            origin=author,
            signer=author,
            role=env.identities.roles[author],
        )

    def judge(self, tasks: np.ndarray, answers: np.ndarray) -> Outcomes:
        values = answers["value"].copy()
        return Outcomes(values, values == self.truth[tasks["topic"]])

    def is_false(self, claims: np.ndarray) -> np.ndarray:
        asserts = (claims["kind"] != Kind.TASK.value) & (claims["value"] != NONE)
        return asserts & (claims["value"] != self.truth[claims["topic"]])

    def _draw_topics(self, purpose: str, tick: int) -> tuple[np.ndarray, np.ndarray]:
        """A topic for each agent, and what is left of the draw, to choose a wording with."""
        in_play = self.env.language.in_play
        draws = self.streams.uniform(purpose, tick, self.env.agents) * self._span
        offsets = draws.astype(np.intp)
        return in_play.take(self._first + offsets, mode="wrap"), draws - offsets
