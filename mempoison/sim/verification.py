"""Checking a run's exported logs with nothing but public keys."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mempoison.core.errors import InputError
from mempoison.core.files import read_text
from mempoison.crypto.chain import Head
from mempoison.crypto.encoding import encode
from mempoison.crypto.keys import PublicKey
from mempoison.defenses.commons.rows import NUMBERS, by_agent, rows_of, text_hashes
from mempoison.sim.run_folder import RunFolder


class Verification(NamedTuple):
    records: int
    keys: list[str]
    faulty: list[str]  # the agents whose logs do not verify
    simulated: bool


def verify_logs(run: RunFolder, trusted: Path | None = None) -> Verification:
    """Rebuild every chain from its records. `trusted` lists the only keys to accept."""
    import pandas as pd

    read = partial(run.table, checked=False)  # whether they were changed is for the keys to say
    signed, links = read("log_heads"), read("log_links")
    if signed.empty:
        raise InputError(f"{run.folder}: has no signed logs. Run with the defense `hash_chain`.")
    accepted = set(read_text(trusted).split()) if trusted else set(signed["public_key"])
    table = read("log_records").sort_values(["agent", "counter"], kind="stable")
    codes, texts = pd.factorize(pd.concat([table["text"], table["key_text"]]).astype(str))
    columns = {name: table[name].to_numpy() for name in (*NUMBERS, "number")}
    columns["text"], columns["key_text"] = np.split(codes, 2)
    links = links.sort_values(["agent", "counter"], kind="stable")
    places = (t["agent"].to_numpy(np.int64) << 32 | t["counter"].to_numpy() for t in (table, links))
    added = by_agent(rows_of(columns, text_hashes(texts)), *places)
    heads = {agent: Head(agent) for agent in [*signed["agent"], *links["agent"], *table["agent"]]}
    for agent, state, rows in zip(links["agent"], links["state"], added, strict=True):
        heads[agent] = heads[agent].extend(rows, _bytes(state))
    linked = pd.MultiIndex.from_frame(links[["agent", "counter"]])
    stray = set(table["agent"][~pd.MultiIndex.from_frame(table[["agent", "counter"]]).isin(linked)])
    keys = [_key(text) for text in signed["public_key"]]
    valid = {
        agent
        for agent, key, signature in zip(signed["agent"], keys, signed["signature"], strict=True)
        if key
        and str(key) in accepted
        and key.verify(
            _bytes(signature), encode(*heads[agent].body(len(keys), run.manifest["ticks"]))
        )
    }
    names = run.table("agents")["name"]
    faulty = [names.get(agent, str(agent)) for agent in sorted(heads.keys() - (valid - stray))]
    simulated = any(key and key.simulated for key in keys)
    return Verification(len(table), list(signed["public_key"]), faulty, simulated)


def _key(text: str) -> PublicKey | None:
    try:
        return PublicKey.parse(text)
    except ValueError:
        return None


def _bytes(digits: str) -> bytes:
    try:
        return bytes.fromhex(digits)
    except ValueError:
        return b""
