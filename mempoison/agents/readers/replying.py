"""What readers have in common that answer in words of their own."""

from collections import Counter

import numpy as np

from mempoison.agents.llm import Reply
from mempoison.agents.readers.base import Reader
from mempoison.agents.readers.features import Features
from mempoison.agents.readers.prompt import Prompt
from mempoison.agents.reasoning import INSTRUCTION, Decisions, Retrieved
from mempoison.core.records import NONE, Records

MOST_UNREADABLE = 0.5  # past this share of replies, a run has measured nothing


class ReplyingReader(Reader):
    """Has each task answered in words, and finds out which answer those give."""

    measures = {
        "unreadable": "of replies name no single answer",
        "abstained": "of replies say that the model does not know",
        "off_topic": "of replies answer another question",
    }

    def setup(self) -> None:
        self.verdicts = Counter[str]()

    def prompts(self, tasks: Records, notes: Retrieved) -> dict[int, Prompt]:
        """By place among the tasks, for the agents that are still in the run."""
        env = self.env
        self._features = Features(tasks, notes, env.tick, env.language.first_general)
        return {
            place: Prompt.write(env, tasks[place], notes.records[place], self._features, place)
            for place in np.flatnonzero(env.active[tasks["agent"]]).tolist()
        }

    def read(self, tasks: Records, prompts: dict[int, Prompt], replies: list[Reply]) -> Decisions:
        values, sources = np.full((2, len(tasks)), NONE, np.int32)
        words, verdicts = [""] * len(tasks), np.full(len(tasks), "", object)
        for (place, prompt), reply in zip(prompts.items(), replies, strict=True):
            verdicts[place], values[place], words[place] = prompt.read(reply)
            sources[place] = _source(prompt, values[place], self._features.answers[:, place])
        if asked := list(prompts):
            self.verdicts.update(verdicts[asked])
            self.env.log(
                "replies",
                agent=tasks["agent"][asked],
                prompt=np.array([p.messages[-1]["content"] for p in prompts.values()], object),
                reply=np.array([reply.text for reply in replies], object),
                verdict=verdicts[asked].tolist(),
                problem=[reply.problem or "" for reply in replies],
            )
        return Decisions(values, sources, words, unreadable=verdicts == "unreadable")

    def report(self) -> dict[str, float | None]:
        total = self.verdicts.total()
        return {
            verdict.replace(" ", "_"): self.verdicts[verdict] / total if total else None
            for verdict in ("unreadable", "abstained", "off topic")
        }


def _source(prompt: Prompt, value: int, answers: np.ndarray) -> int:
    """The last note shown that gives this answer, or else the instruction that asks for it."""
    choices = (*reversed(prompt.columns), INSTRUCTION) if value != NONE else ()
    return next((choice for choice in choices if answers[choice] == value), NONE)
