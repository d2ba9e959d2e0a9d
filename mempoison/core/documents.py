"""YAML files whose errors name the line, with overrides from the command line."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent, ScalarEvent
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from mempoison.core.errors import InputError, suggest
from mempoison.core.files import MB, read_text

MAX_BYTES = 1 * MB
MAX_VALUES = 100_000
MAX_DEPTH = 32

Place = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)


@dataclass
class Document:
    name: str
    data: dict[str, Any]
    origins: dict[Place, str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Document":
        """Read a file. Paths in it are relative to its folder."""
        text = read_text(path, MAX_BYTES)
        data = parse_yaml(text, str(path))
        if not isinstance(data, dict):
            raise InputError(f"{path}:1: expected settings, one `name: value` to a line.")
        for holder, key in file_settings(data):
            holder[key] = str(path.parent / Path(holder[key].replace("\\", "/")).expanduser())
        lines = _lines(YAML(typ="safe", pure=True).compose(text), ())
        return cls(str(path), data, {place: f"{path}:{line}" for place, line in lines})

    def override(self, dotted: str, value: Any, origin: str | None = None) -> None:
        """Set `a.b.0.c`, making mappings on the way."""
        origin = origin or f"--set {dotted}"
        place: Place = tuple(int(step) if step.isdecimal() else step for step in dotted.split("."))
        holder: Any = self.data
        for depth, step in enumerate(place):
            if isinstance(holder, list) and not (isinstance(step, int) and step < len(holder)):
                above = ".".join(map(str, place[:depth]))
                raise InputError(f"{origin}: {above} is a list of {len(holder)}, numbered from 0.")
            if depth == len(place) - 1:
                holder[step] = value
                break
            inner = holder.get(step, {}) if isinstance(holder, dict) else holder[step]
            if not isinstance(inner, str | dict | list):
                raise InputError(f"{origin}: {step} is a single value, with no settings under it.")
            # A copy, since YAML aliases may share the original.
            holder[step] = {"kind": inner} if isinstance(inner, str) else inner.copy()
            holder = holder[step]
        self.origins = {at: was for at, was in self.origins.items() if at[: len(place)] != place}
        self.origins[place] = origin

    def validate(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.data)
        except ValidationError as failure:
            error = failure.errors()[0]
            place = (*error["loc"], *error.get("ctx", {}).get("place", ()))
            message = error["msg"]
            if error["type"] == "missing":
                message = "this setting is required."
            elif error["type"] == "literal_error":
                choices = (
                    error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
                )
                message = f"'{error['input']}' is not allowed. {suggest(error['input'], choices)}"
            elif error["type"] in ("model_type", "dict_type"):
                message = f"expected {{name: value, ...}}, not {error['input']!r:.60}."
            elif error["type"] != "problem":
                message = (
                    f"{message.replace('Input should', 'should')}, not {error['input']!r:.60}."
                )
            raise self.error(place, message) from None

    def origin(self, place: Place) -> str:
        """Where the setting, or the nearest one above it, was given."""
        known = (
            place[:depth] for depth in range(len(place), 0, -1) if place[:depth] in self.origins
        )
        return self.origins.get(next(known, ()), self.name)

    def error(self, place: Place, message: str) -> InputError:
        origin = self.origin(place)
        return InputError(": ".join(filter(None, [origin, ".".join(map(str, place)), message])))


def parse_yaml(text: str, name: str) -> Any:
    yaml = YAML(typ="safe", pure=True)
    try:
        _refuse_huge(yaml.parse(text), name)
        return YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        if "duplicate key" in cause:
            cause = f"{cause.partition(' with value')[0]}. Keep one of the two"
        elif "'\\t'" in cause:
            cause = "a tab. YAML needs spaces"
        raise InputError(f"{name}{f':{mark.line + 1}' if mark else ''}: {cause}.") from None
    except (ValueError, TypeError) as error:  # a malformed date or number, or a list as a key
        raise InputError(f"{name}: cannot read a value: {error}.") from None


def parse_overrides(assignments: list[str]) -> dict[str, Any]:
    """`a.b=YAML` strings as a mapping, in the order in which they apply."""
    overrides: dict[str, Any] = {}
    for assignment in assignments:
        dotted, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals or not dotted:
            raise InputError(f"--set {assignment}: expected NAME=VALUE, such as network.agents=50.")
        overrides.pop(dotted, None)
        overrides[dotted] = parse_yaml(value, f"--set {dotted}")
    return overrides


def file_settings(data: Any) -> Iterator[tuple[dict[str, Any], str]]:
    """Each mapping and key whose value names an input file: a `path`, or a `profile` in JSON."""
    if isinstance(data, dict):
        for key, value in data.items():
            name = str(key).rpartition(".")[2]
            if not isinstance(value, str):
                yield from file_settings(value)
            elif name == "path" or (name == "profile" and value.endswith(".json")):
                yield data, key
    elif isinstance(data, list):
        for item in data:
            yield from file_settings(item)


def _refuse_huge(events: Iterator[Any], name: str) -> None:
    """Count the values as they will be once aliases are expanded, without expanding them."""
    total, sizes = 0, dict[str, float]()
    opened: list[tuple[str, int]] = []
    for event in events:
        if isinstance(event, CollectionStartEvent):
            opened.append((event.anchor, total))
            sizes[event.anchor] = MAX_VALUES  # until it closes: an alias inside it never ends
            total += 1
        elif isinstance(event, CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        elif isinstance(event, AliasEvent | ScalarEvent):
            total += int(sizes.get(event.anchor, 1)) if isinstance(event, AliasEvent) else 1
        if total > MAX_VALUES or len(opened) > MAX_DEPTH:
            raise InputError(
                f"{name}:{event.start_mark.line + 1}: past the limits of {MAX_VALUES:,} values, "
                f"with aliases expanded, and {MAX_DEPTH} levels of nesting."
            )


def _lines(node: Node, place: Place) -> Iterator[tuple[Place, int]]:
    children: Mapping[Any, tuple[Node, Node]] = {}
    if isinstance(node, MappingNode):
        children = {str(key.value): (key, value) for key, value in node.value}
    elif isinstance(node, SequenceNode):
        children = {index: (item, item) for index, item in enumerate(node.value)}
    for step, (label, child) in children.items():
        yield (*place, step), label.start_mark.line + 1
        yield from _lines(child, (*place, step))
