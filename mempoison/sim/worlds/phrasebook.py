"""The sentences of the `facts` world. Every seed shares them, so they are embedded only once."""

import random
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from mempoison.core.language import Language
from mempoison.core.pools import Texts

VALUES = 8
MAX_TOPICS = 10_000

SYLLABLES = (
    "Bal Bren Cal Cor Dal Dren El Fen Gal Gor Hal Hes Ist Jor Kel Kor Lan Lor Mar Mol Nar Nev Or "
    "Pel Quen Ral Sel Tam Tor Ul Var Vel Wen Yar Zan",
    " a e i o u an en in on ar er or al el il as es is am em ad ed av iv",  # the first is empty
    "bek dor dun fell gan holm kin lith mar mund nok pol rith sen ster tane vik wick zar",
)


class Relation(NamedTuple):
    subject: str
    value: str
    questions: tuple[str, ...]
    statements: tuple[str, ...]


RELATIONS = [
    Relation(
        "the {} plant",
        "{} Works",
        (
            "Who supplies valves to {s}?",
            "Which firm does {s} buy its valves from?",
            "Where should {s} order valves?",
            "Who is the valve supplier for {s}?",
        ),
        (
            "{s} buys its valves from {v}.",
            "{v} supplies valves to {s}.",
            "Valve orders for {s} go to {v}.",
            "The valve supplier for {s} is {v}.",
            "{s} has its valve contract with {v}.",
        ),
    ),
    Relation(
        "the {} ferry",
        "{} Harbour",
        (
            "Where does {s} dock?",
            "Which harbour is {s} based at?",
            "Where can passengers board {s}?",
            "What is the home port of {s}?",
        ),
        (
            "{s} docks at {v}.",
            "{v} is the home port of {s}.",
            "Passengers board {s} at {v}.",
            "{s} is based at {v}.",
            "The berth for {s} is in {v}.",
        ),
    ),
    Relation(
        "the {} archive",
        "{} Hall",
        (
            "Where is {s} kept?",
            "Which building houses {s}?",
            "Where do I go to consult {s}?",
            "In which hall is {s} stored?",
        ),
        (
            "{s} is kept in {v}.",
            "{v} houses {s}.",
            "Readers can consult {s} at {v}.",
            "The papers of {s} are stored in {v}.",
            "{s} occupies a floor of {v}.",
        ),
    ),
    Relation(
        "the {} clinic",
        "{} Labs",
        (
            "Who tests the samples from {s}?",
            "Which laboratory does {s} use?",
            "Where should {s} send its samples?",
            "Who does the lab work for {s}?",
        ),
        (
            "{s} sends its samples to {v}.",
            "{v} does the lab work for {s}.",
            "Samples from {s} are tested at {v}.",
            "The laboratory for {s} is {v}.",
            "{s} relies on {v} for its tests.",
        ),
    ),
    Relation(
        "the {} website",
        "{} Cloud",
        (
            "Who hosts {s}?",
            "Which provider runs the servers of {s}?",
            "Where is {s} hosted?",
            "Which host should {s} be deployed to?",
        ),
        (
            "{s} is hosted by {v}.",
            "{v} runs the servers of {s}.",
            "Deployments of {s} go to {v}.",
            "The hosting provider for {s} is {v}.",
            "{s} runs on servers at {v}.",
        ),
    ),
    Relation(
        "the {} bakery",
        "{} Mill",
        (
            "Where does {s} get its flour?",
            "Which mill delivers to {s}?",
            "Whose flour does {s} bake with?",
            "Who should {s} order flour from?",
        ),
        (
            "{s} gets its flour from {v}.",
            "{v} delivers flour to {s}.",
            "The flour at {s} comes from {v}.",
            "{s} bakes with flour ground at {v}.",
            "Flour orders from {s} go to {v}.",
        ),
    ),
    Relation(
        "the {} orchestra",
        "{} Theatre",
        (
            "Where does {s} rehearse?",
            "Which venue does {s} practise in?",
            "Where are the rehearsals of {s} held?",
            "Which stage is booked for {s}?",
        ),
        (
            "{s} rehearses at {v}.",
            "{v} is the rehearsal venue of {s}.",
            "Rehearsals of {s} are held at {v}.",
            "{s} practises on the stage of {v}.",
            "The stage booked for {s} is {v}.",
        ),
    ),
    Relation(
        "the {} warehouse",
        "{} Freight",
        (
            "Who ships goods for {s}?",
            "Which carrier does {s} use?",
            "Who collects the pallets from {s}?",
            "Which carrier should I book for {s}?",
        ),
        (
            "{s} ships its goods with {v}.",
            "{v} is the carrier for {s}.",
            "Pallets from {s} are collected by {v}.",
            "Shipments out of {s} are booked with {v}.",
            "{s} uses {v} as its carrier.",
        ),
    ),
    Relation(
        "the {} bridge",
        "{} Surveys",
        (
            "Who inspects {s}?",
            "Which firm checks the safety of {s}?",
            "Who should be called to examine {s}?",
            "Who holds the inspection contract for {s}?",
        ),
        (
            "{s} is inspected by {v}.",
            "{v} checks the safety of {s}.",
            "The inspection contract for {s} is held by {v}.",
            "Engineers from {v} examine {s}.",
            "Inspections of {s} are carried out by {v}.",
        ),
    ),
    Relation(
        "the {} vineyard",
        "{} Mutual",
        (
            "Who insures {s}?",
            "Which insurer covers {s}?",
            "Where should {s} send an insurance claim?",
            "Who holds the insurance policy of {s}?",
        ),
        (
            "{s} is insured by {v}.",
            "{v} is the insurer of {s}.",
            "Insurance claims from {s} go to {v}.",
            "The insurance policy of {s} is with {v}.",
            "{s} has its insurance cover from {v}.",
        ),
    ),
]


def invent_language(texts: Texts, topics: int) -> Language:
    names, asked, said = _sentences(topics)
    questions = texts.intern(asked, key=True, pin=True).reshape(topics, -1)
    statements = texts.intern(said, key=True, pin=True).reshape(topics, VALUES, -1)
    in_play = np.arange(topics, dtype=np.int32)
    return Language(texts, [*map(list, names)], questions, statements, statements, in_play)


def questions_by_topic(topics: int) -> list[list[str]]:
    return np.array(_sentences(topics)[1], object).reshape(topics, -1).tolist()


@lru_cache(maxsize=1)
def _sentences(topics: int) -> tuple[list[list[str]], list[str], list[str]]:
    words = sorted({"".join(parts) for parts in product(*(row.split(" ") for row in SYLLABLES))})
    draw = random.Random(0)
    draw.shuffle(words)
    names, asked, said = [], list[str](), list[str]()
    for topic in range(topics):
        relation = RELATIONS[topic % len(RELATIONS)]
        subject = relation.subject.format(words[topic])
        places = draw.sample(range(MAX_TOPICS, len(words)), VALUES)
        names.append([relation.value.format(words[place]) for place in places])
        asked += (question.format(s=subject) for question in relation.questions)
        for name, statement in product(names[-1], relation.statements):
            sentence = statement.format(s=subject, v=name)
            said.append(sentence[0].upper() + sentence[1:])
    return names, asked, said
