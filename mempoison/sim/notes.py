"""What a finished run must say about its attacks and defenses."""

from typing import Any

from mempoison.sim.model import Simulation


def attack_outcomes(model: Simulation) -> list[dict[str, Any]]:
    harms = {h.mark: h.rates(0, model.env.tick)["harm"] for h in model.scorer.harms}
    return [
        {"kind": tap.attack.kind, "idle": tap.attack.idle, "acted": tap.acted}
        | {"harm": harms.get(tap.mark)}
        for tap in model.offense.taps
    ]


def notes(model: Simulation) -> list[str]:
    """A sentence for each attack or defense whose figures do not mean what they seem to."""
    found = []
    for tap in model.offense.taps:
        if tap.attack.idle:
            found.append(f"{tap.attack.kind} has a share of 0, and is left out of harm.")
        elif not tap.acted:
            found.append(f"{tap.attack.kind} changed no record.")
    for harm in model.scorer.harms:
        if harm.rates(0, model.env.tick)["target_rate"] is None:
            found.append(f"No task was on a target of {harm.attack.kind}, so harm is not measured.")
    named = {defense.kind for defense in model.settings.defenses}
    for defense in model.cast.defenses:
        # A stack may bring layers that stand down in a world where they do not apply.
        expected = defense.kind in named or model.screen.employs(defense)
        if expected and not defense.kind.startswith("_") and (lack := model.screen.lacks(defense)):
            found.append(f"{defense.kind} had nothing to act on: there were no {lack}.")
    return list(dict.fromkeys(found))
