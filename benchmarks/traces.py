"""How well `cusum` detects each falsification on recorded sensor noise."""

import argparse
from pathlib import Path

import mempoison

AGENTS, START, TICKS = 4000, 61, 160
ATTACKS = {
    "no lie": {"mode": "bias", "size": 0},
    "bias 3": {"mode": "bias", "size": 3},
    "bias 10": {"mode": "bias", "size": 10},
    "bias 30": {"mode": "bias", "size": 30},
    "drift 0.1": {"mode": "drift", "size": 10, "ramp": 100},
    "drift 1": {"mode": "drift", "size": 100, "ramp": 100},
    "freeze": {"mode": "freeze"},
    "replay": {"mode": "replay", "loop": 50},
    "stealthy": {"mode": "stealthy"},
}


def measure(path: Path, detector: dict[str, float]) -> None:
    print(f"{path.name}: {AGENTS // 2} attacked stretches of {TICKS - START + 1} ticks, seed 0")
    print("attack      detected  median delay  false alarms   harm")
    for name, attack in ATTACKS.items():
        attack = attack | {"kind": "sensor", "share": 0.5, "start": START, "detector": detector}
        model = mempoison.model(
            {"world": {"kind": "trace", "path": str(path.resolve())}},
            network={"agents": AGENTS},
            ticks=TICKS,
            attacks=[attack],
            defenses=[{"kind": "cusum", **detector}],
        )
        for _ in model.play():
            pass
        run = model.metrics()
        delay = "-" if run["detection_delay"] is None else f"{run['detection_delay']:.0f}"
        print(
            f"{name:10}{run['detection_rate']:10.3f}{delay:>14}"
            f"{run['false_alarm_rate']:14.5f}{run['harm']:7.2f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--false-alarms", type=float, default=0.001)
    parser.add_argument("--allowance", type=float, default=0.5)
    given = parser.parse_args()
    for file in given.files:
        measure(file, {"false_alarms": given.false_alarms, "allowance": given.allowance})
