"""Are time and memory linear in agents and ticks? Each case is a process of its own."""

import subprocess
import sys

CASES = [(1_000, 60), (10_000, 60), (50_000, 60), (1_000, 600), (1_000, 3_000)]
RUN = """
import resource, sys, mempoison
def peak(): return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
agents, ticks, defenses = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
mempoison.run("demo", {"network.agents": 20}, defenses=defenses, ticks=10)
before = peak()
run = mempoison.run("demo", {"network.agents": agents}, ticks=ticks, defenses=defenses, twin=False)
print(run.manifest["seconds"]["stepping"], peak() - before)
"""

if __name__ == "__main__":
    for defenses in ("none", "recommended"):
        for agents, ticks in CASES:
            command = [sys.executable, "-c", RUN, str(agents), str(ticks), defenses]
            seconds, megabytes = map(float, subprocess.check_output(command).split())
            print(
                f"{defenses:12} {agents:7,} agents {ticks:6,} ticks: "
                f"{seconds / agents / ticks * 1e6:5.1f} us an agent-step, {megabytes:6,.0f} MB",
                flush=True,
            )
