"""What a reader must do."""

from mempoison.agents.reasoning import Decisions, Retrieved
from mempoison.core.env import Part
from mempoison.core.records import Records
from mempoison.core.settings import Component


class Reader(Component, Part):
    @property
    def label(self) -> str:
        """How results name this reader."""
        return self.kind

    def decide(self, tasks: Records, notes: Retrieved) -> Decisions:
        raise NotImplementedError
