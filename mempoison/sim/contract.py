"""Checks that an attack or defense keeps to the rules that results depend on."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from mempoison.attacks import Attack
from mempoison.core.env import Env
from mempoison.core.errors import InputError
from mempoison.core.records import RECORD
from mempoison.defenses import Defense
from mempoison.sim import offense, screening
from mempoison.sim.model import Simulation
from mempoison.sim.scenario import Source, load_scenario

TRIAL = {
    "ticks": 25,
    "network": {"agents": 30},
    "embedder": "lexical",
    "attacks": [{"kind": "insider", "share": 0.1, "start": 5}],
}


class ContractError(InputError):
    pass


def check_contract(component: Attack | Defense, scenario: Source | None = None) -> None:
    """Run the component twice, in a small scenario or the given one, and raise ContractError if
    it is not deterministic or changes anything that it was not handed to change."""
    group = "attacks" if isinstance(component, Attack) else "defenses"
    loaded = load_scenario(scenario or TRIAL, {group: [component], "twin": False})
    results = []
    for _ in range(2):
        before = _global_randomness()
        model = Simulation(loaded)
        for part in getattr(model.cast, group):
            for hook in (
                *offense.NEEDS,
                *screening.OUTBOUND,
                *screening.INBOUND,
                *screening.OTHERS,
            ):
                if hasattr(part, hook):
                    setattr(part, hook, _guarded(part, hook, model.env))
        for _ in model.play():
            pass
        if _global_randomness() != before:
            raise ContractError(f"'{component.kind}' draws from a global generator. Use `streams`.")
        results.append((model.scorer.digest, model.metrics()))
    if results[0] != results[1]:
        raise ContractError(
            f"'{component.kind}' gave two results for one seed. Draw from `self.streams`, keep "
            "state on `self` from `setup` on, and leave the wall clock alone."
        )


def _guarded(part: Attack | Defense, hook: str, env: Env) -> Callable[..., Any]:
    method = getattr(part, hook)
    fixed = [name for name in RECORD.names or () if name != "envelope"]

    def call(handed: Any, *context: Any) -> Any:
        def state() -> dict[str, Any]:
            own = isinstance(part, Defense) and isinstance(handed, np.ndarray)
            return _shared(env) | {f"its records' `{f}`": handed[f].tobytes() for f in fixed if own}

        before, result = state(), method(handed, *context)
        for name, value in state().items():
            if value != before[name]:
                raise ContractError(f"'{part.kind}' changes {name} in `{hook}`, which it may not.")
        return result

    return call


def _shared(env: Env) -> dict[str, Any]:
    language = env.language
    arrays = (language.questions, language.statements, language.keys, language.in_play)
    return {
        "the clock": (env.tick, env.ticks),
        "`env.agents`": env.agents.tobytes(),
        "`env.tasks`": env.tasks.tobytes(),
        "`env.language`": ([array.tobytes() for array in arrays], str(language.names)),
        "the texts' vectors": env.texts.vectors[language.questions[0]].tobytes()
        if language.embedded
        else None,
        "the identities' roles": env.identities.roles[: 2 * len(env.agents)].tobytes(),
    }


def _global_randomness() -> str:
    return str((random.getstate(), np.random.get_state()))  # noqa: NPY002
