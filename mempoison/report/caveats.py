"""What a reader of a run's or a grid's figures must be told."""

from typing import Any


def caveats(manifest: dict[str, Any]) -> list[str]:
    scenario, found = manifest.get("scenario", {}), []
    if scenario.get("attacks") and not scenario["twin"]:
        found.append("Harm was not measured, because the run had no clean twin.")
    if "surrogate" in str(manifest["reader"]):
        found.append("This reader follows an absurd lie as readily as a plausible one.")
    if flattered := manifest["uses_claims"]:
        noise = f" (claim_noise is {scenario['claim_noise']})" if scenario else ""
        found.append(f"Ready-made claims flatter {', '.join(flattered)}{noise}.")
    return found
