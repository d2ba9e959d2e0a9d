import mempoison
from tests.conftest import SMALL

INSIDERS = SMALL | {"attacks": [{"kind": "insider", "share": 0.05, "start": 5}]}

HOSTILE = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(2)> &amp;",
    "$x$ $\\frac{$",
    "=1+1",
    "[bold]loud[/bold] [/x]",
    "\\input{x} 5% #1 a_b ^~",
    "_{agent} {{7*7}} | *b*",
    "__proto__",
]


def remembered(agent):
    """A live agent's three memories, as sorted texts."""
    tiers = (agent.short_term, agent.episodic, agent.semantic)
    return [sorted(record.text for record in tier) for tier in tiers]


def model_at(scenario, tick):
    model = mempoison.model(scenario, twin=False)
    for _ in range(tick):
        model.step()
    return model
