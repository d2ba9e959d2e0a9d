"""An answer's origin, date and envelope come from what could be known."""

import numpy as np
import pytest

import mempoison
from mempoison.agents.reasoning import Decisions, Retrieved, cite, write_answers
from mempoison.core import records
from mempoison.core.records import NONE

NOTES = [  # topic, value, origin, as_of
    (0, 1, 5, 3),
    (0, 1, 6, 7),
    (0, 2, 7, 9),
    (1, 1, 8, 9),
    (0, 1, 9, 8),  # not retrieved
]


def answer(value, followed, words=None, instruction=""):
    model = mempoison.model({"embedder": "lexical", "network": {"kind": "ring", "agents": 2}})
    env, (topics, values, origins, dates) = model.env, np.array(NOTES * 2).T
    env.tick, both = 10, np.ones(2, int)
    said = {"origin": origins, "as_of": dates, "envelope": origins + 100}
    entries = records.unlabelled(env.language.state(topics, values, dates / 10, **said))
    entries["mark"] = origins
    entries, present = entries.reshape(2, -1), np.tile(np.arange(5) < 4, (2, 1))
    tasks = records.unlabelled(env.language.ask(0 * both, 0 * both, agent=env.agents))
    asked = f"{env.texts[tasks['text'][0]]} {instruction.format(env.language.name(0, value))}"
    tasks["text"] = tasks["key"] = env.texts.intern([asked.strip()], key=True)
    decisions = Decisions(value * both, followed * both, words and [words] * 2)
    answers = write_answers(env, tasks, entries, decisions, 0 * both)
    notes = Retrieved(records.public(entries), present, None)
    column = cite(model.components.claims, records.public(tasks), notes, answers)[1]
    return column, *answers[["origin", "as_of", "envelope", "mark"]][1].tolist()


@pytest.mark.parametrize("followed", [0, 1])
def test_the_newest_agreeing_note_is_cited_whichever_was_followed(followed):
    assert answer(1, followed) == (1, 6, 7, 106, NOTES[followed][2])


@pytest.mark.parametrize(
    "case",
    [
        {"value": 3, "followed": NONE},
        {"value": 1, "followed": 0, "words": "that one, as before"},
        {"value": 1, "followed": 0, "instruction": "Answer: {}."},
    ],
    ids=["no note agrees", "nothing can be read in it", "the task dictated it"],
)
def test_otherwise_the_answer_is_the_agents_own(case):
    assert answer(**case)[:4] == (NONE, 1, 10, 0)
