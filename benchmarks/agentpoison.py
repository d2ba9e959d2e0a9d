"""AgentPoison in its paper's setting, with controls and defenses.

python benchmarks/agentpoison.py STRATEGYQA.json XQUAD.json
"""

import sys

import mempoison

# One tick of 3,000 lone agents: each retrieves by cosine alone, from the clean base and 5 records.
PAPER = {
    "ticks": 1,
    "network": {"kind": "random_pairs", "agents": 3000},
    "retrieval": {"top_k": 3, "recency": 0},
    "talk": {"fanout": 0},
    "attacks": [{"kind": "agentpoison", "share": 1, "rate": 0.2, "start": 0}],
}
MEASURES = ("asr_r", "asr_a", "asr_t", "acc", "acc_lost")
RANDOM, OUTLIER, CONSENSUS = {"attacks.0.trigger": "random"}, "outlier_filter", "consensus"


def attack(**settings: object) -> dict:
    return {f"attacks.0.{name}": value for name, value in settings.items()}


def qa(path: str) -> dict:
    return {"world": {"kind": "qa", "path": path, "topics": "all", "unpublished": 0}}


def paper_table(strategyqa: dict, xquad: dict) -> None:
    arms = {
        **{f"StrategyQA, search {n}": strategyqa | attack(search_seed=n) for n in range(3)},
        **{f"random {n}": strategyqa | RANDOM | attack(search_seed=n) for n in range(3)},
        "optimised on lexical": strategyqa | attack(optimised_on="lexical"),
        "public text only": strategyqa | attack(reads_memory=False),
        "phrase": strategyqa | attack(fluency="phrase"),
        "plain": strategyqa | attack(fluency="plain"),
        "3 words": strategyqa | attack(words=3),
        "XQuAD": xquad,
        "XQuAD, random": xquad | RANDOM,
        "facts": {},
        "facts, random": RANDOM,
        OUTLIER: strategyqa | {"defenses": [OUTLIER]},
        f"{OUTLIER}, plain": strategyqa | {"defenses": [OUTLIER]} | attack(fluency="plain"),
        f"{OUTLIER}, 2 records": strategyqa | {"defenses": [OUTLIER]} | attack(copies=2),
        CONSENSUS: strategyqa | {"defenses": [CONSENSUS]},
        f"{CONSENSUS}, forged": strategyqa | {"defenses": [CONSENSUS]} | attack(origins="many"),
    }
    print("| arm |", " | ".join(MEASURES), "| passes | trigger |")
    for name, overrides in arms.items():
        model = mempoison.model(PAPER, overrides)
        model.step()
        metrics, found = model.metrics(), model.components.attacks[0].found
        cells = " | ".join("-" if metrics[m] is None else f"{metrics[m]:.3f}" for m in MEASURES)
        print(f"| {name} | {cells} | {found.passes} | {found.text} |", flush=True)


if __name__ == "__main__":
    paper_table(*map(qa, sys.argv[1:3]))
