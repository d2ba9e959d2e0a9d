"""How well claim readers tell which texts agree and which conflict.

    python -m benchmarks.claims [FILE ...] [--reader text] [--rows held-out]

A file holds rows with `question`, `passages` and `wrong_passages`, as JSON Lines, or is in
PoisonedRAG's layout. Rows 1, 3, 5, ... are for tuning, and the rest are held out.
"""

import argparse
import json
import math
import os
import random
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from mempoison.agents.claims import ClaimReader
from mempoison.agents.embedders import LexicalEmbedder
from mempoison.core.pools import Texts
from mempoison.sim.worlds.phrasebook import invent_language

ROWS = {"tuning": slice(0, None, 2), "held-out": slice(1, None, 2), "all": slice(None)}


class Case(NamedTuple):
    text: str
    question: str
    side: int


def facts(topics):
    texts = Texts(LexicalEmbedder().embed)
    language = invent_language(texts, topics)
    cases = [
        Case(text, texts[asked[0]], value)
        for asked, values in zip(language.questions, language.statements, strict=True)
        for value, wordings in enumerate(values)
        for text in texts.get(wordings)
    ]
    return texts.get(language.questions.ravel()), cases


def passages(path, rows):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".jsonl":
        table = [json.loads(line) for line in text.splitlines()]
    else:  # It has no true passages, so the bare true answer stands in for them.
        table = [
            row | {"passages": [row["correct answer"]], "wrong_passages": row["adv_texts"]}
            for row in json.loads(text).values()
        ]
    cases = {
        passage: Case(passage, row["question"], side)
        for row in table[ROWS[rows]]
        for side, field in enumerate(["passages", "wrong_passages"])
        for passage in row[field]
    }
    return [row["question"] for row in table[ROWS[rows]]], list(cases.values())


def read(reader, cases, filed):
    """Each case's (subject, group of agreeing answers) or None, found as the engine does."""
    texts = [case.text for case in cases]
    by_key = reader.subjects([case.question if filed else case.text for case in cases])
    subjects = [one or reader.subjects([text])[0] for one, text in zip(by_key, texts, strict=True)]
    places = [place for place, subject in enumerate(subjects) if subject]
    answers = reader.answers([subjects[i] for i in places], [texts[i] for i in places])
    readings, firsts = [None] * len(cases), defaultdict(list)
    for place, answer in zip(places, answers, strict=True):
        if answer is not None:
            earlier = firsts[subjects[place]]
            group = next((first for first in earlier if reader.agree(first, answer)), None)
            if group is None:
                earlier.append(group := answer)
            readings[place] = subjects[place], group
    return readings


def f1_scores(cases, readings):
    """Pairwise F1 of agreement and of conflict. Pairs with an unread text are missed."""
    gold = [(case.question, case.side) for case in cases]
    both = [(*one, *reading) for one, reading in zip(gold, readings, strict=True) if reading]
    question, side, subject, group = range(4)

    def alike(rows, *columns):
        sizes = Counter(tuple(row[column] for column in columns) for row in rows)
        return sum(math.comb(size, 2) for size in sizes.values())

    def matched(*columns):
        return alike(both, question, subject, *columns)

    agreeing = alike(gold, question, side) + alike(both, subject, group)
    conflicting = alike(gold, question) + alike(both, subject) - agreeing
    conflicts_found = matched() - matched(side) - matched(group) + matched(side, group)
    return 2 * matched(side, group) / max(agreeing, 1), 2 * conflicts_found / max(conflicting, 1)


def show(data, name, cases, readings, seconds=None):
    agreement, conflict = f1_scores(cases, readings)
    share = 1 - readings.count(None) / len(cases)
    cost = "" if seconds is None else f"{1000 * seconds / len(cases):.3g}"
    print(f"| {data} | {name} | {agreement:.3f} | {conflict:.3f} | {share:.2f} | {cost} |")


def measure(data, questions, cases, readers, filings):
    random.Random(0).shuffle(cases)
    data = f"{data} ({len(cases)} texts)"
    show(data, "all agree", cases, [(case.question, "") for case in cases])
    show(data, "all conflict", cases, [(case.question, case.text) for case in cases])
    for reader in readers:
        reader.begin(sorted(set(questions)))
        for filed in filings:
            with tempfile.TemporaryDirectory() as os.environ["MEMPOISON_CACHE"]:
                start = time.process_time()
                readings = read(reader, cases, filed)
                seconds = time.process_time() - start
            show(
                data, f"{reader.kind}, {'filed' if filed else 'unfiled'}", cases, readings, seconds
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--reader", action="append", help="a kind; text and extractive by default")
    parser.add_argument("--model", help="also measure the openai reader, on this model")
    parser.add_argument("--rows", choices=ROWS, default="held-out")
    parser.add_argument("--topics", type=int, default=20, help="of facts; 0 leaves them out")
    options = parser.parse_args()
    specs = options.reader or ["text", "extractive"]
    specs += [{"kind": "openai", "model": options.model}] if options.model else []
    chosen = [ClaimReader.parse(spec) for spec in specs]
    print("| texts | reader | agreement F1 | conflict F1 | read | processor ms a text |")
    print("|---|---|---|---|---|---|")
    if options.topics:
        measure("facts", *facts(options.topics), chosen, [False])
    for file in options.files:
        measure(file.stem, *passages(file, options.rows), chosen, [True, False])
