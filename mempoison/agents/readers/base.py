"""What a reader must do."""

import numpy as np

from mempoison.agents.reasoning import Decisions, Notes
from mempoison.core.env import Part
from mempoison.core.settings import Component


class Reader(Component, Part):
    @property
    def label(self) -> str:
        """How results name this reader."""
        return self.kind

    def decide(self, tasks: np.ndarray, notes: Notes) -> Decisions:
        raise NotImplementedError
