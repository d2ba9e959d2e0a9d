"""A grid file, and the cells that it expands into."""

import copy
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from mempoison.core.documents import Document, Place
from mempoison.core.errors import InputError, suggest
from mempoison.core.settings import Settings, problem, setting
from mempoison.sim.scenario import BUILT_IN, Scenario, Source, check_scenario, open_document

GRIDS = BUILT_IN / "grids"
CONTROL = "none"  # the arm without any attack, or without any defense
GROUPS = {"attack": "attacks", "defense": "defenses"}
MAX_RUNS = 100_000


def _seed_list(seeds: Any) -> Any:
    if type(seeds) is int and 1 <= seeds <= MAX_RUNS:
        return list(range(seeds))
    if not isinstance(seeds, list) or not seeds or any(type(s) is not int or s < 0 for s in seeds):
        raise problem(f"expected how many seeds, from 1 to {MAX_RUNS:,}, or a list of them.")
    if len(set(seeds)) < len(seeds):
        raise problem("a seed is listed twice, which would count one run as two.")
    return seeds


class GridFile(Settings):
    name: str = setting("grid", "Its name in results; by default the file's.")
    description: str = setting("", "One line about it.")
    base: Any = setting({}, "A scenario: a built-in's name, a file, or its settings.")
    seeds: Annotated[list[int], BeforeValidator(_seed_list)] = setting(
        list(range(10)), "How many seeds, counted from 0, or a list of them."
    )
    attacks: Any = setting(None, "The attack arms, by name; by default the base's attacks.")
    defenses: Any = setting(None, "The defense arms, by name; by default the base's defenses.")
    vary: dict[str, Annotated[list[Any], Field(min_length=1)]] = setting(
        {}, "For any dotted setting, the values to try."
    )


@dataclass(frozen=True)
class Arm:
    parts: list[Any]
    overrides: dict[str, Any]
    origin: str


@dataclass(frozen=True)
class Cell:
    attack: str
    defense: str
    vary: dict[str, Any]
    scenario: Scenario


@dataclass(frozen=True)
class Plan:
    name: str
    seeds: list[int]
    cells: list[Cell]


def load_plan(
    source: Source,
    overrides: Mapping[str, Any] | None = None,
    seeds: int | Sequence[int] | None = None,
    only: Mapping[str, Sequence[str]] | None = None,
) -> Plan:
    document, overrides = open_document(source, GRIDS), dict(overrides or {})
    if seeds is not None:
        document.override("seeds", seeds if isinstance(seeds, int) else list(seeds), "--seeds")
    grid = document.validate(GridFile)
    base = _base(document, grid.base)
    # Settings of an attack or defense can only apply once the arms are in place.
    late = {name: overrides.pop(name) for name in list(overrides) if _group_of(name)}
    for dotted, value in overrides.items():
        if dotted == "seed" or (dotted in GROUPS.values() and getattr(grid, dotted) is not None):
            raise InputError(f"--set {dotted}: the grid decides this. Use --seeds or --only.")
        base.override(dotted, value)
    for dotted in grid.vary.keys() & {"seed", *GROUPS.values()}:
        raise document.error(("vary", dotted), "use the grid's `seeds` and arms for this.")
    attacks, defenses = _choose({g: _arms(document, base, g) for g in GROUPS.values()}, only or {})
    count = len(attacks) * len(defenses) * len(grid.seeds) * math.prod(map(len, grid.vary.values()))
    if count > MAX_RUNS:
        raise InputError(f"{document.name}: {count:,} runs, and the limit is {MAX_RUNS:,}.")

    def cells() -> Iterator[Cell]:
        for values, attack, defense in itertools.product(
            itertools.product(*grid.vary.values()), attacks, defenses
        ):
            vary, scenario = dict(zip(grid.vary, values, strict=True)), copy.deepcopy(base)
            for group, arm in (("attacks", attacks[attack]), ("defenses", defenses[defense])):
                scenario.override(group, copy.deepcopy(arm.parts), arm.origin)
                for dotted, value in arm.overrides.items():
                    scenario.override(dotted, copy.deepcopy(value), arm.origin)
            for dotted, value in (late | vary).items():
                if not (side := _group_of(dotted)) or scenario.data[side]:
                    line = document.origin(("vary", dotted)) if dotted in vary else None
                    scenario.override(dotted, copy.deepcopy(value), line)
            scenario.data["name"] = f"{attack} against {defense}"
            yield Cell(attack, defense, vary, check_scenario(scenario))

    return Plan(grid.name, grid.seeds, list(cells()))


def _group_of(dotted: str) -> str | None:
    group, dot, _ = dotted.partition(".")
    return group if dot and group in GROUPS.values() else None


def _base(document: Document, base: Any) -> Document:
    if isinstance(base, str):
        beside = Path(document.name).parent / base
        return open_document(beside if beside.is_file() else base)
    if not isinstance(base, dict):
        raise document.error(("base",), "expected a scenario's name, file or settings.")
    origins = {at[1:]: line for at, line in document.origins.items() if at[0] == "base"}
    return Document(document.name, base, origins)


def _arms(document: Document, base: Document, group: str) -> dict[str, Arm]:
    given, arms = document.data.get(group), {CONTROL: Arm([], {}, document.name)}
    if given is None:
        parts = _as_list(base.data.get(group))
        return arms | ({_name(parts): Arm(parts, {}, base.origin((group,)))} if parts else {})
    entries = given.items() if isinstance(given, dict) else enumerate(_as_list(given))
    for key, entry in entries:
        place: Place = (group, str(key) if isinstance(given, dict) else key)
        overrides: Any = {}
        if isinstance(entry, dict) and "kind" not in entry:
            overrides = entry.get("set", {})
            if entry.keys() - {group, "set"} or not isinstance(overrides, dict):
                message = f"expected a kind, a list, or {{{group}: [...], set: {{name: value}}}}."
                raise document.error(place, message)
            entry = entry.get(group)
        parts = _as_list(entry)
        name = str(key) if isinstance(given, dict) else _name(parts)
        if name == CONTROL and not parts and not overrides:
            continue
        if name in arms:
            raise document.error(place, f"the name '{name}' is taken. Give this arm another.")
        if not parts and not overrides:
            raise document.error(place, f"this arm is empty. Write `{name}: {name}` for a kind.")
        arms[name] = Arm(parts, {str(k): v for k, v in overrides.items()}, document.origin(place))
    return arms


def _as_list(parts: Any) -> list[Any]:
    return parts if isinstance(parts, list) else [] if parts in (None, CONTROL) else [parts]


def _name(parts: list[Any]) -> str:
    kinds = (p.get("kind") if isinstance(p, dict) else getattr(p, "kind", p) for p in parts)
    return "+".join(map(str, kinds)) or CONTROL


def _choose(
    arms: dict[str, dict[str, Arm]], only: Mapping[str, Sequence[str]]
) -> list[dict[str, Arm]]:
    for side, names in only.items():
        if side not in GROUPS:
            raise InputError(f"--only {side}: expected attack=NAMES or defense=NAMES.")
        known = arms[GROUPS[side]]
        for name in set(names) - known.keys():
            raise InputError(f"--only: the grid has no {side} '{name}'. {suggest(name, known)}")
        arms[GROUPS[side]] = {name: known[name] for name in known if name in (CONTROL, *names)}
    return list(arms.values())
