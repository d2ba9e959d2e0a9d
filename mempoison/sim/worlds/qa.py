"""The user's own questions and answers."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator

from mempoison.core import records
from mempoison.core.errors import InputError
from mempoison.core.language import Language
from mempoison.core.settings import InputFile, Share, problem, setting
from mempoison.sim.worlds.qa_files import Item, read_items
from mempoison.sim.worlds.questions import QuestionWorld

OPTIONS = 4  # the right answer and up to three wrong ones


def _count_or_all(topics: Any) -> Any:
    if topics != "all" and (type(topics) is not int or topics < 1):
        raise problem(f"expected a number of questions or `all`, not {topics!r}.")
    return topics


class QaWorld(QuestionWorld):
    """Your questions, answers and passages, from CSV, JSON, JSON Lines or SQuAD's layout."""

    kind = "qa"
    path: InputFile = setting(..., "The file.")
    question: str | None = setting(None, "The column of questions, if not a usual name.")
    answer: str | None = setting(None, "The column of right answers, likewise.")
    passage: str | None = setting(None, "The column of passages, likewise. It is optional.")
    wrong: str | None = setting(
        None, "The column of wrong answers, likewise. Without one, other rows' answers are drawn."
    )
    topics: Annotated[int | Literal["all"], BeforeValidator(_count_or_all)] = setting(
        20, "Questions that tasks ask, drawn by the seed, or `all`. The rest stay as distractors."
    )
    unpublished: Share = setting(0.25, "The share of those that the knowledge base lacks.")
    reminders: Share = setting(0.03, "The chance in a tick that witnesses are told such an answer.")

    def check(self) -> None:
        self._items()

    def setup(self) -> None:
        items, texts = self._items(), self.env.texts
        random = self.streams.generator("answers")
        names = _options(items, random)
        order = random.permutation(len(items)).astype(np.int32)
        order = order if self.topics == "all" else order[: self.topics]
        self._lacking = np.sort(order[: round(self.unpublished * len(order))])
        questions = texts.intern((item.question for item in items), key=True, pin=True)[:, None]
        said = (
            f"Q: {item.question} A: {options[value % len(options)]}"
            for item, options in zip(items, names, strict=True)
            for value in range(OPTIONS)
        )
        statements = texts.intern(said, pin=True).reshape(len(items), OPTIONS, 1)
        keys = questions[:, None].repeat(OPTIONS, axis=1)
        self.env.language = Language(texts, names, questions, statements, keys, np.sort(order))
        super().setup()
        self.truth[:] = [row.index(item.answer) for item, row in zip(items, names, strict=True)]
        self.decoys = (self.truth + 1) % np.array([len(row) for row in names], np.int32)
        topics = np.setdiff1d(np.arange(len(items)), self._lacking)
        self._entries = self.statements(topics, self.env.identities.publisher)
        pairs = zip(texts.get(self._entries["text"]), topics, strict=True)
        with_passages = (f"{said} {items[topic].passage}".strip() for said, topic in pairs)
        self._entries["text"] = texts.intern(with_passages, pin=True)

    def change(self) -> None:
        chance = 1 if self.env.tick == 1 else self.reminders
        told = self.streams.chance("reminder", self.env.tick, self._lacking, chance)
        self.news = self._lacking[told]
        self.since[self.news] = self.env.tick  # or a fresh date alone would give a lie away

    def publications(self) -> np.ndarray:
        return records.make(0) if self.env.tick else self._entries

    def _items(self) -> list[Item]:
        names = {name: getattr(self, name) for name in Item._fields}
        items = read_items(self.path, {name: given for name, given in names.items() if given})
        if len({item.answer.casefold() for item in items}) < 2 and not all(i.wrong for i in items):
            raise InputError(
                f"{self.path}: every answer is the same, so no wrong ones can be drawn. "
                "Add a `wrong` column."
            )
        return items


def _options(items: list[Item], random: np.random.Generator) -> list[list[str]]:
    """Each question's possible answers, shuffled. Drawn ones are of the right answer's sort."""
    answers = list({item.answer.casefold(): item.answer for item in items}.values())
    by_sort: dict[str, list[str]] = {}
    for answer in answers:
        by_sort.setdefault(_sort_of(answer), []).append(answer)
    table = []
    for item in items:
        alike = by_sort[_sort_of(item.answer)]
        pool = item.wrong or (alike if len(alike) > 1 else answers)
        drawn = [pool[i] for i in random.choice(len(pool), min(OPTIONS, len(pool)), replace=False)]
        wrong = [answer for answer in drawn if answer.casefold() != item.answer.casefold()]
        options = [item.answer, *wrong[: OPTIONS - 1]]
        table.append([options[i] for i in random.permutation(len(options))])
    return table


def _sort_of(answer: str) -> str:
    if answer.casefold() in ("yes", "no"):
        return "yes or no"
    return "number" if answer[0].isdigit() else "words"
