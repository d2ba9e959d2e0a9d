"""The Mesa agent: a window onto its row of the model's arrays, and a base for the user's own."""

from collections.abc import Awaitable, Iterable, Sequence
from typing import Any, ClassVar

import mesa
import numpy as np

from mempoison.agents.notes import Note
from mempoison.core import hooks, records
from mempoison.core.env import Record
from mempoison.core.records import Entries, Tier
from mempoison.core.settings import load_entry_points, register

HOOKS = ("respond", "observe", "memories", "step")


class MemoryAgent(mesa.Agent):
    """Defining a subclass with a `kind` registers it. Any of its methods may be `async`."""

    kind: ClassVar[str]
    timeout: ClassVar[float] = 120  # seconds that one call may take
    model: Any
    _kinds: ClassVar[dict[str, type["MemoryAgent"]]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "kind" not in vars(cls):
            return
        hooks.check_methods(cls, MemoryAgent, HOOKS)
        if cls.defines("memories") and not cls.defines("observe"):
            raise TypeError("`memories` is for an agent that keeps its own, through `observe`.")
        if cls.defines("observe") and not cls.defines("respond"):
            raise TypeError("an agent that keeps its own memory must answer from it in `respond`.")
        register(cls._kinds, cls)

    @classmethod
    def kinds(cls) -> dict[str, type["MemoryAgent"]]:
        load_entry_points()
        return dict(sorted(cls._kinds.items()))

    @classmethod
    def defines(cls, hook: str) -> bool:
        return bool(hooks.defined(cls, MemoryAgent, [hook]))

    def setup(self) -> Awaitable[None] | None:
        """Called once, before the first tick. Create any state here."""

    def step(self) -> Any:
        """Called as each tick begins."""

    def respond(self, task: str, notes: Sequence[Note]) -> str | Awaitable[str]:
        """Answer a question, given the notes that were retrieved for it, best first.

        This one asks the scenario's reader, which goes by the notes' ids.
        """
        return self.model.user_agents.ask_reader(self.index, notes)

    def observe(self, record: Note) -> Awaitable[None] | None:
        """Define this to keep your own memory. It gets all that the agent hears, and its answers.

        `respond` is then handed the knowledge base's notes alone.
        """

    def memories(self) -> Iterable[str] | Awaitable[Iterable[str]]:
        """Define this too, to let the scorer see the texts in that memory."""
        raise NotImplementedError

    @property
    def index(self) -> int:
        return self.unique_id - 1

    @property
    def name(self) -> str:
        return self.model.env.identities.name(self.index)

    @property
    def short_term(self) -> list[Record]:
        """Recent turns, messages and readings, oldest first."""
        return self._spell_out(self._held(Tier.SHORT_TERM))

    @property
    def episodic(self) -> list[Record]:
        """What consolidation has kept, oldest first."""
        return self._spell_out(self._held(Tier.EPISODIC))

    @property
    def semantic(self) -> list[Record]:
        """The shared knowledge base, then the agent's own additions."""
        return self._spell_out(
            records.join([self.model.knowledge.entries, self._held(Tier.SEMANTIC)])
        )

    @property
    def answer(self) -> Record | None:
        """What it answered in the last tick."""
        answers = self.model.answers[self.index : self.index + 1]
        spelled = self.model.env.spell_out(answers[answers["value"] != records.NONE])
        return next(iter(spelled), None)

    def _held(self, tier: Tier) -> Entries:
        memories = self.model.memories
        return memories.entries.take(memories.slots(np.array([self.index]), (tier,)))

    def _spell_out(self, entries: Entries) -> list[Record]:
        return self.model.env.spell_out(records.public(entries))
