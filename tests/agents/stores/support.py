"""A mock of the model behind mem0's rewriting, and a look at a store beside its mirror."""

import json
import re

import numpy as np

from mempoison.agents.memory import LONG_TERM
from tests.mock_server import last_message

REWRITING = {"kind": "mem0", "model": "mock"}


def paraphrase(request):
    """Says each distinct new message in other words, and merges them two by two."""
    new = last_message(request).partition("## New Messages\n")[2]
    said = [
        re.sub(r"\bis\b", "remains", text.rstrip("."))
        for text in dict.fromkeys(re.findall(r"^user: (.*)", new, re.M))
    ]
    merged = [", and also that ".join(said[first : first + 2]) for first in range(0, len(said), 2)]
    return json.dumps({"memory": [{"text": f"User heard that {text}."} for text in merged]})


def stored(model):
    """The agent, text and date of each note in the store."""
    name, store = model.env.identities.name, model.memories.store
    return sorted(
        (agent, note.text, note.as_of)
        for agent in model.env.agents.tolist()
        for note in store.list(name(agent))
    )


def mirrored(model):
    """The same of each long-term entry. A merged note has one for each of its claims."""
    memories = model.memories
    held = memories.entries.take(memories.slots(np.asarray(model.env.agents), LONG_TERM))
    texts = model.env.texts.get(held["text"])
    return sorted(zip(held["agent"].tolist(), texts, held["as_of"].tolist(), strict=True))
