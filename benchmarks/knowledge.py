"""Speed of private retrieval and of inference, as ratios within one run."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from mempoison.crypto.keys import Identity
from mempoison.knowledge.clauses import engine_for, publish
from mempoison.knowledge.client import Client
from mempoison.knowledge.parser import Program
from mempoison.knowledge.replica import Replica
from mempoison.knowledge.schemes import SYSTEM_RANDOM, Subcubes

DATABASE_BYTES = 64 * 2**20
RULES = {
    "left": "path(X, Z) :- path(X, Y), edge(Y, Z).",
    "right": "path(X, Z) :- edge(X, Y), path(Y, Z).",
}


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def server_against_one_scan() -> None:
    print("64 MB: median time to answer, over that of numpy.bitwise_xor.reduce(rows, axis=0)")
    print("row bytes  scan ms    xor  cube of 4")
    data = np.random.default_rng(0).integers(256, size=DATABASE_BYTES, dtype=np.uint8)
    for row_bytes in (128, 512, 1024, 2048, 4096, 16384, 2**20):
        rows = data.reshape(-1, row_bytes)
        replica, times = Replica(rows), []
        for _ in range(21):
            jobs = [partial(np.bitwise_xor.reduce, rows.view(t), axis=0) for t in ("u1", "u8")]
            for dimensions in (1, 2):
                request = Subcubes(dimensions).requests(0, len(rows), SYSTEM_RANDOM)[0]
                jobs.append(partial(replica, request))
            times.append([seconds(job) for job in jobs])
        *scans, xor, cube = np.median(times, axis=0)
        scan = min(scans)  # whichever of bytes and words is faster
        print(f"{row_bytes:9} {scan * 1e3:8.1f} {xor / scan:6.2f} {cube / scan:10.2f}")


def closure_of_a_chain() -> None:
    print("\npath(X, Y) on a chain, with fetching and checking")
    print("recursion  nodes  answers  seconds  microseconds an answer")
    author = Identity.generate("author")
    for recursion, rule in RULES.items():
        for nodes in (250, 500, 1000):
            edges = "".join(f"edge(n{i}, n{i + 1}).\n" for i in range(nodes - 1))
            program = Program(f"path(X, Y) :- edge(X, Y).\n{rule}\n{edges}")
            engine = engine_for(Client.in_process(publish([(program, author)], author), Subcubes()))
            start = time.perf_counter()
            answers = len(engine.solve("path(X, Y)").answers)
            took = time.perf_counter() - start
            assert answers == nodes * (nodes - 1) // 2
            print(f"{recursion:9} {nodes:6} {answers:8} {took:8.2f} {took / answers * 1e6:23.1f}")


if __name__ == "__main__":
    server_against_one_scan()
    closure_of_a_chain()
