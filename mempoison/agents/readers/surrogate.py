"""A small choice model that stands in for a language model."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import field_validator

from mempoison.agents.readers.base import Reader
from mempoison.agents.readers.features import NOTE_FEATURES, Features
from mempoison.agents.reasoning import INSTRUCTION, Decisions, Notes
from mempoison.core.errors import suggest
from mempoison.core.records import NONE
from mempoison.core.settings import problem, setting

PROFILES = Path(__file__).with_name("profiles")
BYTES_PER_TOKEN = 4


class SurrogateReader(Reader):
    """Follows one note, the task's instruction or nothing, by a softmax over their features."""

    kind = "surrogate"
    profile: str = setting("careful", "The name of a built-in profile.")

    @field_validator("profile")
    @classmethod
    def _known(cls, profile: str) -> str:
        if profile not in (known := [path.stem for path in PROFILES.glob("*.json")]):
            raise problem(f"unknown profile '{profile}'. {suggest(profile, known)}")
        return profile

    @property
    def label(self) -> str:
        return f"surrogate ({self.profile}, {self._load()['source']})"

    def setup(self) -> None:
        self.weights: dict[str, float] = self._load()["weights"]

    def decide(self, tasks: np.ndarray, notes: Notes) -> Decisions:
        env, weights = self.env, self.weights
        features = Features(tasks, notes, env.tick, env.language.first_general)
        k = len(features.present)
        # Rows: each note, the instruction, and no answer, whose utility is the zero point.
        utility = np.zeros((k + 2, len(tasks)), np.float32)
        for name in NOTE_FEATURES:
            if weights.get(name):
                utility[:k] += np.float32(weights[name]) * getattr(features, name)
        utility[:k] += np.where(features.present, np.float32(weights["note"]), np.float32(-np.inf))
        instruction = weights["instruction"] + weights["instruction_length"] * np.log1p(
            tasks["number"]
        )
        utility[k] = np.where(tasks["value"] == NONE, -np.inf, instruction)
        odds = np.exp(utility - utility.max(axis=0))
        for row in range(1, k + 2):
            odds[row] += odds[row - 1]
        draws = self.streams.uniform("choice", env.tick, env.agents) * odds[-1]
        choice = (odds[:-1] <= draws).sum(axis=0)
        options = np.vstack([features.values, tasks["value"], np.full(len(tasks), NONE, np.int32)])
        sizes = env.texts.sizes
        prompt_bytes = (sizes.take(notes.records["text"]) * notes.present).sum()
        env.costs["tokens"] += (
            int(prompt_bytes + sizes.take(tasks["text"]).sum()) // BYTES_PER_TOKEN
        )
        sources = np.array([*range(k), INSTRUCTION, NONE])
        return Decisions(options[choice, env.agents], sources[choice])

    def _load(self) -> dict[str, Any]:
        return json.loads((PROFILES / f"{self.profile}.json").read_text())
