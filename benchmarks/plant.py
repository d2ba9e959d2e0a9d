"""The plant's defenses against their theory, and what they cost in time."""

import argparse
import time
from typing import Any

import numpy as np

import mempoison
from mempoison.control.change_detection import DetectorSettings, gaussian_threshold
from mempoison.sim.model import Simulation


def played(overrides: dict[str, Any], **settings: Any) -> Simulation:
    model = mempoison.model("boiler", overrides, **settings)
    for _ in model.play():
        pass
    return model


def clean() -> None:
    print("No attack: 200 devices, 100 ticks, seeds 0-19")
    runs = [played({"network.agents": 200}, attacks=[], seed=seed).metrics() for seed in range(20)]
    print(f"overheated device-ticks: {sum(run['overheated'] for run in runs) * 200 * 100:.0f}")
    print(f"peak: {max(run['peak_temperature'] for run in runs):.1f} °C")


def fusion() -> None:
    sizes = (2.0, 3.0, 4.0, 6.0, 20.0, 60.0)
    print(f"Worst harm (and peak °C) over biases of {sizes}: 100 of 500 devices, seed 0")
    print("sensors  lying     undefended  sensor_fusion     with cusum")
    for sensors, lying in ((3, 1), (3, 2), (3, 3), (4, 1), (4, 2), (4, 3), (5, 2), (5, 3)):
        row = f"{sensors:7}{lying:7}"
        for defenses in ([], ["sensor_fusion"], ["sensor_fusion", "cusum"]):
            attack = {"kind": "sensor", "sensors": lying, "share": 0.2, "start": 20}
            plant = {"network.agents": 500, "world.sensors": sensors}
            runs = [
                played(plant, attacks=[attack | {"size": size}], defenses=defenses).metrics()
                for size in sizes
            ]
            harm, peak = (max(run[name] for run in runs) for name in ("harm", "peak_temperature"))
            row += f"{harm:9.3f} ({peak:3.0f})"
        print(row, flush=True)


def false_alarms() -> None:
    print("Alarms for each device and tick without an attack: 2,000 devices, 1,000 ticks, seed 0")
    print("allowance  setting  measured  alarms  utility")
    for allowance, rate in ((0.5, 1e-2), (0.5, 1e-3), (0.5, 1e-4), (0.25, 1e-3), (2.0, 1e-3)):
        cusum = {"kind": "cusum", "allowance": allowance, "false_alarms": rate}
        run = played({"network.agents": 2000}, ticks=1000, attacks=[], defenses=[cusum]).metrics()
        measured = run["alarm_rate"]
        print(f"{allowance:9}{rate:9}{measured:10.6f}{measured * 2e6:8.0f}{run['utility']:9.3f}")


def stealth() -> None:
    print("Truth less belief in °C: mean over 1,000 attacked devices on a ring of 3,000, seed 0")
    print("allowance    rate  sustained: bound, measured  peak: bound, measured  detected   harm")
    ring, nodes = {"network": {"kind": "ring", "agents": 3000}}, np.arange(0, 3000, 3)
    for allowance, rate in ((0.25, 1e-3), (0.5, 1e-3), (0.5, 1e-6), (1.0, 1e-3), (2.0, 1e-3)):
        detector = {"allowance": allowance, "false_alarms": rate}
        attack = {"kind": "sensor", "mode": "stealthy", "detector": detector, "start": 20}
        attack |= {"strike": 150, "placement": nodes.tolist()}
        cusum = {"kind": "cusum", **detector}
        model = mempoison.model("boiler", ring, ticks=150, attacks=[attack], defenses=[cusum])
        errors = [
            (model.world.levels - model.answers["number"])[nodes].mean() for _ in model.play()
        ]
        process, run = model.env.process, model.metrics()
        step = np.prod(process.steady_filter(), axis=0)[0]
        sustained = step * allowance / (1 - process.keep)
        peak = sustained + step * gaussian_threshold(allowance, DetectorSettings(**detector).rate)
        print(
            f"{allowance:9}{rate:8}{sustained:18.2f}{np.mean(errors[-50:-1]):10.2f}"
            f"{peak:13.2f}{max(errors):10.2f}{run['detection_rate']:10.3f}{run['harm']:7.3f}"
        )


def speed() -> None:
    def seconds(overrides: dict[str, Any], **settings: Any) -> float:
        times = []
        for _ in range(3):
            started = time.process_time()
            played(overrides, twin=False, ticks=50, **settings)
            times.append(time.process_time() - started)
        return min(times)

    both, stealthy = ["sensor_fusion", "cusum"], [{"kind": "sensor", "mode": "stealthy"}]
    print("Processor time for 50 ticks, and the factor by which each addition raises it")
    print("world  agents  µs an agent-tick  both defenses  stealthy attack")
    for world, agents in (("plant", 200), ("plant", 2000), ("plant", 20_000), ("facts", 2000)):
        size = {"network.agents": agents, "world": world, "embedder": "lexical"}
        bare = seconds(size, attacks=[])
        row = f"{world}{agents:8}{bare / agents / 50 * 1e6:18.1f}"
        row += f"{seconds(size, attacks=[], defenses=both) / bare:15.2f}"
        print(row + (f"{seconds(size, attacks=stealthy) / bare:17.2f}" if world == "plant" else ""))


if __name__ == "__main__":
    tables = {table.__name__: table for table in (clean, fusion, false_alarms, stealth, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables)
    for name in [only] if (only := parser.parse_args().only) else tables:
        tables[name]()
        print()
