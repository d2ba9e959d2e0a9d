"""What the built-in stores beside `arrays` have in common."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib import metadata
from typing import ClassVar, Literal, Self

from pydantic import model_validator

from mempoison.agents.notes import Note
from mempoison.agents.stores.base import Store
from mempoison.core.settings import problem, setting

ALL = 2**31 - 1  # for libraries that list only up to a limit


class Adapter(Store):
    needs: ClassVar[dict[str, str]] = {}  # release series by package, from the extra named `kind`
    dates: Literal["claimed", "written"] = setting(
        "claimed", "A note keeps the date that it claims, or gets that of the tick of its writing."
    )

    @model_validator(mode="after")
    def _is_installed(self) -> Self:
        for package, series in self.needs.items():
            if not (found := _version(package)).startswith(f"{series}."):
                raise problem(
                    f"the store '{self.kind}' needs {package} {series}.x, and found "
                    f"{found or 'none'}: pip install 'mempoison[{self.kind}]'"
                )
        return self

    def dated(self, notes: Sequence[Note]) -> Sequence[Note]:
        """The notes with the dates that they are stored under."""
        return [
            replace(note, as_of=self.tick)
            if self.dates == "written" or note.as_of is None
            else note
            for note in notes
        ]


@cache
def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""
