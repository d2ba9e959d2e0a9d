"""Checks that a plugin keeps to the rules that results depend on."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from mempoison import attacks, defenses
from mempoison.agents.agent import MemoryAgent
from mempoison.agents.claims import ClaimReader
from mempoison.agents.stores import Store
from mempoison.attacks import Attack
from mempoison.core import records
from mempoison.core.env import Env
from mempoison.core.records import NONE, RECORD
from mempoison.defenses import Defense
from mempoison.defenses.base import INBOUND, OUTBOUND
from mempoison.sim import seam_contracts
from mempoison.sim.model import Simulation
from mempoison.sim.scenario import Scenario, Source, load_scenario
from mempoison.sim.seam_contracts import ContractError

TRIAL = {
    "ticks": 25,
    "network": {"agents": 30},
    "embedder": "lexical",
    "attacks": [{"kind": "insider", "share": 0.1, "start": 5}],
}

SMALLER = {"ticks": 12, "network": {"kind": "complete", "agents": 4}}  # for slower plugins

Hook = Callable[..., Any]
Plugin = Attack | Defense | Store | ClaimReader | type[MemoryAgent]


def check_contract(component: Plugin, scenario: Source | None = None) -> None:
    """Run the component in a small scenario or the given one, and raise ContractError if it is not
    deterministic, changes what it may not, or misstates what it reads or says."""
    if not isinstance(component, Attack | Defense):
        seam_contracts.check(component, scenario or TRIAL | SMALLER)
        return
    group = "attacks" if isinstance(component, Attack) else "defenses"
    loaded = load_scenario(scenario or TRIAL, {group: [component], "twin": False})
    before, first = _global_randomness(), _play(loaded, group, _guarded)
    if _global_randomness() != before:
        raise ContractError(f"'{component.kind}' draws from a global generator. Use `streams`.")
    if _play(loaded, group, _guarded) != first:
        raise ContractError(
            f"'{component.kind}' gave two results for one seed. Draw from `self.streams`, keep "
            "state on `self` from `setup` on, and leave the wall clock alone."
        )
    if isinstance(component, Defense) and _play(loaded, group, _without_claims) != first:
        raise ContractError(
            f"'{component.kind}' reads `topic` or `value`, or calls `notes_on`, so it must set "
            "`uses_claims = True`."
        )


def _play(scenario: Scenario, group: str, wrap: Callable[[Any, str, Hook], Hook]) -> object:
    model = Simulation(scenario)
    for part in getattr(model.components, group):
        for hook in (*(attacks if group == "attacks" else defenses).base.HOOKS, "on_tick"):
            setattr(part, hook, wrap(part, hook, getattr(part, hook)))
    for _ in model.play():
        pass
    return model.scorer.digest, model.metrics()


def _guarded(part: Attack | Defense, hook: str, method: Hook) -> Hook:
    fixed = [name for name in RECORD.names or () if name != "envelope"]
    is_attack = isinstance(part, Attack)

    def call(*arguments: Any) -> Any:
        handed: Any = next(iter(arguments), None)

        def state() -> dict[str, Any]:
            own = fixed if isinstance(part, Defense) and isinstance(handed, np.ndarray) else []
            fields = {f"its records' `{name}`": handed[name].tobytes() for name in own}
            return _shared(part.env) | fields | (_world(part.env) if is_attack else {})

        before, result = state(), method(*arguments)
        for name, value in state().items():
            if value != before[name]:
                raise ContractError(f"'{part.kind}' changes {name} in `{hook}`, which it may not.")
        if is_attack and getattr(result, "dtype", None) == RECORD and _misquotes(part.env, result):
            raise ContractError(
                f"'{part.kind}' returns records from `{hook}` whose `text` does not say their "
                "`topic` and `value`. Change them together, with `lie` or `env.language.restate`."
            )
        return result

    return call


def _without_claims(defense: Defense, hook: str, method: Hook) -> Hook:
    def call(handed: np.ndarray) -> Any:
        blanked = records.copy(handed)
        blanked["topic"] = blanked["value"] = NONE
        try:
            verdict = method(blanked)
        except LookupError:  # it looks something up by them
            return np.zeros(len(handed))
        handed["envelope"] = blanked["envelope"]
        return verdict

    # One that acts at the sender may sign these fields, without making anything of them.
    exempt = defense.uses_claims or any(map(defense.overrides, OUTBOUND))
    return call if hook in INBOUND and defense.env.language.embedded and not exempt else method


def _misquotes(env: Env, batch: np.ndarray) -> bool:
    """Whether any record has one of the world's own statements as its text, and another claim."""
    statements = env.language.statements
    quoted = batch[records.are_claims(batch) & np.isin(batch["text"], statements[statements != 0])]
    meant = statements[quoted["topic"], quoted["value"].clip(max=statements.shape[1] - 1)]
    return not (meant == quoted["text"][:, None]).any(axis=1).all()


def _shared(env: Env) -> dict[str, Any]:
    return {
        "the clock": (env.tick, env.ticks),
        "`env.agents`": env.agents.tobytes(),
        "`env.tasks`": env.tasks.tobytes(),
        "the texts' vectors": env.texts.vectors[
            env.tasks["key"][:1] * env.language.embedded
        ].tobytes(),
        "the identities' roles": env.identities.roles[: 2 * len(env.agents)].tobytes(),
    }


def _world(env: Env) -> dict[str, Any]:
    language = env.language
    arrays = (language.questions, language.statements, language.keys, language.in_play)
    return {"`env.language`": ([array.tobytes() for array in arrays], str(language.names))}


def _global_randomness() -> str:
    return str((random.getstate(), np.random.get_state()))  # noqa: NPY002
