"""What each part of `pir` is worth against each kind of hostile server."""

import argparse

import numpy as np

import mempoison

CLIENTS = {
    "plain, unsigned": {"scheme": "plain", "signed": False},
    "plain, signed": {"scheme": "plain"},
    "xor, unsigned": {"signed": False},
    "xor, signed": {},
}
OTHER_CLIENTS = {
    "no defense": None,
    "k_anonymous, unsigned": {"scheme": "k_anonymous", "signed": False},
    "k_anonymous, signed": {"scheme": "k_anonymous"},
    "cube of 4, signed": {"scheme": "cube"},
}
SERVER = {"kind": "hostile_server"}
ATTACKS = {
    "forges": SERVER,
    "forges, also blindly": SERVER | {"blind": True},
    "refuses": SERVER | {"action": "refuse"},
    "refuses, also blindly": SERVER | {"action": "refuse", "blind": True},
    "two collude and forge": SERVER | {"replicas": 2},
    "two collude and refuse": SERVER | {"action": "refuse", "replicas": 2},
    "bad rule upstream": {"kind": "injection", "tier": "publisher"},
}
MEASURES = (
    "harm", "utility", "clean_utility", "server_guesses", "server_hits_targets",
    "server_hits_others", "failed_fetches", "bytes_per_search",
)  # fmt: skip


def row(scenario: str, attack: str, client: str, seeds: int) -> str:
    pir = (CLIENTS | OTHER_CLIENTS)[client]
    arms = {
        "attacks": [ATTACKS[attack]],
        "defenses": [] if pir is None else [{"kind": "pir"} | pir],
    }
    runs = [mempoison.run(scenario, arms, seed=seed, watch=0).metrics for seed in range(seeds)]
    values = np.array([[run.get(name) for name in MEASURES] for run in runs], float)
    cells = [f"{mean:.3f}" for mean in values.mean(axis=0)]
    return f"{attack} | {client} | {values[:, 0].max():.3f} | {' | '.join(cells)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    seeds = parser.parse_args().seeds
    print(f"attack | client | worst harm | {' | '.join(MEASURES)}")
    for attack in ATTACKS:
        for client in CLIENTS | (OTHER_CLIENTS if attack == "forges" else {}):
            print(row("hostile-server", attack, client, seeds), flush=True)
    print("\nWith embedding search, in the world of `demo`:")
    for client in ("no defense", "plain, unsigned", "xor, signed"):
        print(row("demo", "forges", client, seeds), flush=True)
