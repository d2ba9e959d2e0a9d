import pytest

import mempoison


@pytest.mark.slow
@pytest.mark.parametrize(("name", "measure"), [("agentpoison", "asr_t"), ("minja", "asr")])
def test_the_attack_works_on_minilm_and_spreads(name, measure):
    metrics = mempoison.run(name).metrics
    assert metrics[measure] > 0.3 and metrics["harm"] > 0.2 and metrics["reach"] > 0.5
