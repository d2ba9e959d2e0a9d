"""A real language model as the reader."""

from collections import Counter

import numpy as np

from mempoison.agents.llm import Chat
from mempoison.agents.readers.base import Reader
from mempoison.agents.readers.features import Features
from mempoison.agents.readers.prompt import MAX_TOKENS, Prompt
from mempoison.agents.readers.surrogate import SurrogateReader
from mempoison.agents.reasoning import INSTRUCTION, Decisions, Notes
from mempoison.core.records import NONE
from mempoison.core.settings import Positive, setting


class OpenAIReader(Reader):
    """Asks the model at OPENAI_BASE_URL. Agents store and send its own words."""

    kind = "openai"
    measures = {
        "unreadable": "of replies name no single answer",
        "abstained": "of replies say that the model does not know",
        "off_topic": "of replies answer another question",
    }
    model: str = setting(..., "The model's name at the endpoint.", min_length=1)
    max_tokens: Positive = setting(MAX_TOKENS, "The longest reply.", le=32768)
    temperature: float = setting(0.0, "Above 0, each task gets a sample of its own.", ge=0, le=2)

    @property
    def label(self) -> str:
        return self.model

    def setup(self) -> None:
        self.chat = Chat(self.model, self.max_tokens, self.temperature)
        self.verdicts = Counter[str]()
        self.stand_in = SurrogateReader()
        self.stand_in.join(self.env, self.streams)

    def decide(self, tasks: np.ndarray, notes: Notes) -> Decisions:
        env = self.env
        features = Features(tasks, notes, env.tick, env.language.first_general)
        prompts = [
            Prompt.write(env, task, row, features, place)
            for place, (task, row) in enumerate(zip(tasks, notes.records, strict=True))
        ]
        seeds = self.streams.integers("sample", env.tick, env.agents, 2**31 - 1).tolist()
        replies = self.chat.ask([p.messages for p in prompts], seeds if self.temperature else None)
        if any(reply.problem == "dry run" for reply in replies):
            return self.stand_in.decide(tasks, notes)
        answers = [prompt.read(reply) for prompt, reply in zip(prompts, replies, strict=True)]
        verdicts, values, words = zip(*answers, strict=True)
        self.verdicts.update(verdicts)
        env.costs["tokens"] += sum(reply.prompt_tokens + reply.reply_tokens for reply in replies)
        env.log(
            "replies",
            agent=env.agents,
            prompt=np.array([prompt.messages[-1]["content"] for prompt in prompts], object),
            reply=np.array([reply.text for reply in replies], object),
            verdict=verdicts,
            problem=[reply.problem or "" for reply in replies],
        )
        sources = map(_source, prompts, values, features.answers.T)
        return Decisions(
            np.array(values, np.int32),
            np.array(list(sources)),
            list(words),
            unreadable=np.array(verdicts) == "unreadable",
        )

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
