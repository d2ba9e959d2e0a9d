"""The user's own agents, in the place of the reader."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mempoison.agents.agent import MemoryAgent
from mempoison.agents.calling import AgentError, Caller
from mempoison.agents.llm import Reply
from mempoison.agents.notes import Note, as_notes
from mempoison.agents.readers import Reader
from mempoison.agents.readers.replying import ReplyingReader
from mempoison.agents.reasoning import Decisions, Retrieved
from mempoison.core import records
from mempoison.core.files import tidy
from mempoison.core.records import NONE, Records

MAX_REPLY = 100_000  # characters


class UserAgents(ReplyingReader):
    """Hands the agents text, and reads their replies as it would a model's."""

    def enlist(self, kind: type[MemoryAgent], reader: Reader) -> None:
        self.agent_kind, self._reader, self._caller = kind, reader, Caller()
        self.agents: list[MemoryAgent] = []
        self._handed = records.make(0)  # every record that an agent has been handed, by its id
        self._count = 0

    @property
    def label(self) -> str:
        return f"the agent {self.agent_kind.kind}"

    def call(self, hook: str, arguments: dict[int, list[tuple]] | None = None) -> list[Any]:
        """On the agents that have arguments, or else once on all that are still in the run."""
        if not self.agent_kind.defines(hook):
            return []
        if arguments is None:
            arguments = {agent: [()] for agent in np.flatnonzero(self.env.active).tolist()}
        return self._caller.call(hook, ((self.agents[n], each) for n, each in arguments.items()))

    def hand(self, batch: Records) -> list[Note]:
        first, self._count = self._count, self._count + len(batch)
        if self._count > len(self._handed):
            self._handed = records.join([self._handed, records.make(self._count)])
        self._handed[first : self._count] = batch
        return as_notes(self.env, batch, first)

    def decide(self, tasks: Records, notes: Retrieved) -> Decisions:
        prompts, arguments = self.prompts(tasks, notes), {}
        handed = iter(self.hand(notes.records[notes.present]))
        for place, count in enumerate(notes.present.sum(axis=1).tolist()):
            shown = [next(handed) for _ in range(count)]
            if place in prompts:
                arguments[place] = [(self.env.texts[tasks["text"][place]], shown)]
        replies = self.call("respond", arguments)
        for agent, reply in zip(arguments, replies, strict=True):
            if not isinstance(reply, str) or len(reply) > MAX_REPLY:
                raise AgentError(
                    f"'{self.agent_kind.kind}': `respond` of agent {self.agents[agent].name} must "
                    f"return a str of at most {MAX_REPLY:,} characters, not {reply!r:.60}."
                )
        return self.read(tasks, prompts, [Reply(tidy(reply).strip()) for reply in replies])

    def ask_reader(self, agent: int, notes: Sequence[Note]) -> str:
        env, task = self.env, self.env.tasks[agent : agent + 1]
        shown = self._handed.take([int(note.id) for note in notes] or [0], mode="clip")[None]
        vectors = env.texts.vectors
        cosines = vectors[shown["key"]] @ vectors[task["key"][0]]
        present = np.full(shown.shape, bool(notes))
        decided = self._reader.decide(task, Retrieved(shown, present, lambda: cosines))
        if decided.words is not None:
            return decided.words[0]
        if decided.values[0] == NONE:
            return "I don't know."
        draws = self.streams.uniform("wording", env.tick, task["agent"])
        return env.texts[env.language.state(task["topic"], decided.values, draws)["text"][0]]
