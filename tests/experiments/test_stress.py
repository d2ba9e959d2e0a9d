import json
from pathlib import Path

import mempoison

SCENARIO = "ticks: 20\nembedder: lexical\nnetwork: {agents: 30}\ndefenses: [isolate]\n"
SMALL = ["--trials", 8, "--seeds", 2, "--jobs", 1, "--share", 0.1, "--kinds", "insider,injection"]


def stress(cli, *options):
    Path("s.yaml").write_text(SCENARIO)
    return json.loads(cli("stress", "s.yaml", *SMALL, "--json", *options)[1])


def test_it_finds_the_hole_and_writes_a_scenario_that_reproduces_it(cli):
    found = stress(cli)
    assert found["attack"]["kind"] == "injection" and found["attack"]["tier"] != "publisher"
    assert found["attack"]["share"] == 0.1 and found["harm"]["mean"] > 0.05
    again = [mempoison.run(found["scenario"], seed=seed).metrics["harm"] for seed in found["seeds"]]
    assert sum(again) / 2 == found["harm"]["mean"]


def test_it_resumes_from_python_and_refuses_another_kind_of_folder(cli, monkeypatch):
    found = stress(cli, "--out", "search")
    harms = [trial["harm"] for trial in found["ranking"]]
    assert harms == sorted(harms, reverse=True) and len(harms) == found["trials"]
    monkeypatch.setattr(
        "mempoison.experiments.grids.workers.carry_out", None
    )  # nothing may run again
    options = {"trials": 8, "seeds": 2, "jobs": 1, "share": 0.1, "kinds": ["insider", "injection"]}
    assert mempoison.stress("s.yaml", out="search", **options) == found
    assert "something other than a search" in cli("stress", "s.yaml", "--out", ".")[2]


def test_it_keeps_to_the_capabilities_in_the_budget(cli):
    found = stress(cli, "--holds", "own_agents")
    assert (found["attack"]["kind"], found["harm"]["mean"]) == ("insider", 0)
    assert "Did you mean 'link'" in cli("stress", "s.yaml", "--holds", "links")[2]
