from pathlib import Path
from types import SimpleNamespace

import pytest

from mempoison import InputError
from mempoison.inputs.documents import parse_overrides
from mempoison.sim.scenario import Scenario, built_in, load_scenario

BOMB = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 8)}]\n" for n in range(1, 20)
)


def load(text, *assignments):
    Path("s.yaml").write_bytes(text.encode())
    return load_scenario("s.yaml", parse_overrides(list(assignments)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\ntick: 5", "s.yaml:2: tick: unknown setting 'tick'. Did you mean 'ticks'"),
        ("ticks: 5\nticks: 6", 's.yaml:2: found duplicate key "ticks"'),
        ("ticks: many", "s.yaml:1: ticks: should be a valid integer, not 'many'"),
        ("ticks: true", "should be a valid integer"),
        ("ticks: 0", "greater than or equal to 1"),
        ("attacks:\n- kind: insider\n  share: 5", "s.yaml:3: attacks.0.share: should be less than"),
        ("attacks:\n- kind: insider\n  shar: 0.1", "s.yaml:3: .*Did you mean 'share'"),
        ("attacks:\n- Insidr", "s.yaml:2: .*unknown attack 'Insidr'. Did you mean 'insider'"),
        ("attacks:\n- {kind: injection, tier: episodes}", "s.yaml:2: .*Did you mean 'episodic'"),
        ("attacks:\n- {kind: insider, start: 99}", "s.yaml:2: .*tick 99 of 60"),
        ("attacks:\n- {kind: insider, stop: 3}", "s.yaml:2: .*after start"),
        ("attacks:\n- {kind: insider, placement: hub}", "Did you mean 'hubs'"),
        ("attacks:\n- {kind: insider, placement: [ann]}", "s.yaml:2: .*no agent 'ann'"),
        ("attacks:\n- {share: 0.1}", "s.yaml:2: .*expected a name or"),
        ("network: {agents: 4}", "s.yaml:1: .*4 agents cannot have 6 neighbours"),
        ("network: {agents: 2000000000}", "s.yaml:1: network.agents: .*this machine has"),
        ("memory: {episodic: 2000000000}", "this machine has"),
        ("memory: 5", "s.yaml:1: memory: expected {name: value"),
        ("world: {kind: qa}", "world.path: this setting is required"),
        ("world: {kind: qa, path: gone.csv}", "gone.csv: no such file"),
        ("reader: {kind: surrogate, base_url: x}", "unknown setting 'base_url'"),
        ("seed: !!python/object/apply:os.getpid []", "s.yaml:1: could not determine a constructor"),
        ("network:\n\tagents: 5", "s.yaml:2: a tab"),
        ("- a list", "expected settings"),
        (BOMB, "past the limits"),
        ("a: &a [*a]", "past the limits"),
        ("a: " + "[" * 5000, "past the limits"),
        ("a: &a " + "[" * 20 + "]" * 20 + "\nb: " + "[" * 20 + "*a" + "]" * 20, "32 levels"),
        ("attacks: [{kind: insider, share: 0,05}]", "s.yaml:1: the comma in 0,05 parts two"),
        ("ticks: 1,000", "s.yaml:1: .*Write numbers as 1000 or 0.05"),
        ("ticks: 1.000", "should be a valid integer"),
        ("ticks: 5%", "should be a valid integer"),
        ("Ticks: 5", "Did you mean 'ticks'"),
        ("network: {Kind: ring}", "Did you mean 'kind'"),
        ("network: {agents:50}", "space after the colon"),
        ("defenses: isolate, consensus", r"Write a list: \[isolate, consensus\]"),
        (r'world: {kind: qa, path: "data\new.csv"}', "backslash in double quotes"),
        (r'world: {kind: qa, path: "C:\Users\faq.csv"}', "s.yaml:1: a backslash in double quotes"),
        ("world: {kind: qa, path: ~draft.csv}", "~draft.csv: no such file"),
        ("network: {agents: " + "9" * 400 + "}", "should be less than"),
        ("seed: !!bool perhaps", "s.yaml: cannot read a value"),
        ("base: demo", "this is a grid"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_name_file_line_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        load(text)


CLEAN = """name: one
twin: false
network:
  kind: scale_free
attacks:
- kind: insider
  share: 0.07
  placement: hubs
"""


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("\n", "\r\n"),
        ("name", "\ufeffname"),
        (" ", "\N{NO-BREAK SPACE}"),
        (": ", ":\t"),
        ("\n", "\t# note\n\t\n"),
        ("one", "“one”"),
        ("false", "No"),
        ("scale_free", "Scale-Free"),
        ("hubs", "HUBS"),
        *(("0.07", typed) for typed in ("0,07", "7%", "7,0 %", "7e-2", "'0.07'")),
        ("attacks:", "memory:\ndefenses: None\nattacks:"),
    ],
)
def test_a_scenario_as_people_type_it(clean, typed):
    assert load(CLEAN.replace(clean, typed)).spec() == load(CLEAN).spec()


def test_overrides_as_windows_passes_them():
    Path("data").mkdir()
    Path("data/team.csv").write_text("1,2\n2,3\n")
    assignments = r"'network={kind: file, path: data\team.csv}'", "attacks.0.share=0,5"
    scenario = load("attacks: insider", *assignments)
    assert (scenario.network.size(), scenario.attacks[0].share) == ((3, 4), 0.5)


def test_overrides_reach_into_lists_bare_names_and_defaults():
    scenario = load(
        "defenses: [isolate]", "defenses.0.share=0.5", "network.agents=50", "embedder=lexical"
    )
    assert (scenario.defenses[0].share, scenario.network.agents) == (0.5, 50)
    assert (scenario.name, scenario.embedder.kind) == ("s", "lexical")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("ticks=x", "--set ticks: ticks"),
        ("attacks.3.share=1", "list of 1"),
        ("ticks", "NAME=VALUE"),
        ("ticks.a=1", "single value"),
        ("attacks[0].share=1", "expected a dotted name"),
        ("tolk.fanout=1", "--set tolk.fanout: tolk: unknown"),
        ("defenses.0.share=1", "list of 0"),
    ],
)
def test_a_bad_override_is_blamed_and_not_the_file(assignment, message):
    with pytest.raises(InputError, match=message):
        load("ticks: 20\nattacks: [insider]", assignment)


def test_paths_are_relative_to_the_scenario():
    Path("project").mkdir()
    Path("project/team.csv").write_text("1,2\n2,3\n")
    Path("project/s.yaml").write_text("network: {kind: file, path: team.csv}")
    assert load_scenario("project/s.yaml").network.size() == (3, 4)


@pytest.mark.parametrize("name", built_in())
def test_built_ins_survive_being_written_out(name):
    spec = load_scenario(name).spec()
    assert Scenario.model_validate(spec).spec() == spec


def test_the_memory_that_defenses_need_counts_towards_the_limit(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=2**32))
    fleet = {"network": {"agents": 100_000}}
    load_scenario(fleet)
    with pytest.raises(InputError, match="need 8 GB"):
        load_scenario(fleet | {"defenses": ["recommended"]})
