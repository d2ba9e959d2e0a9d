"""`--fail-if`: a condition on a grid's cells that makes a CI job fail."""

import operator
import re
from typing import Any

from mempoison.core.errors import InputError, suggest
from mempoison.sim.grids.plan import CONTROL

OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


class Gate:
    def __init__(self, condition: str) -> None:
        parts = re.fullmatch(
            r"\s*(\w+)(?:\.(mean|low|high))?\s*([<>]=?)\s*(-?\d*\.?\d+)\s*", condition
        )
        if not parts:
            raise InputError(f"--fail-if '{condition}': expected the like of 'harm.high > 0.1'.")
        self.condition, self.metric, self.end = condition, parts[1], parts[2] or "mean"
        self._compare, self._limit = OPERATORS[parts[3]], float(parts[4])

    def breaches(self, cells: list[dict[str, Any]]) -> list[str]:
        """Undefended cells are only the control, so they count only if there are no others."""
        cells = [cell for cell in cells if cell["defense"] != CONTROL] or cells
        known = [
            name for name, value in cells[0].items() if isinstance(value, dict) and "low" in value
        ]
        if self.metric not in known:
            raise InputError(
                f"--fail-if: no measure '{self.metric}'. {suggest(self.metric, known)}"
            )
        values = [(cell, cell[self.metric][self.end]) for cell in cells]
        if all(value is None for _, value in values):
            raise InputError(f"--fail-if: no cell has a value for {self.metric}.{self.end}.")
        return [
            f"{self.condition}: {cell['attack']} against {cell['defense']} "
            f"{''.join(f'with {name}={v} ' for name, v in cell['vary'].items())}has {value:.3f}"
            for cell, value in values
            if value is not None and self._compare(value, self._limit)
        ]
