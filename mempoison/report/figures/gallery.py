"""Which figures a result has, by file name."""

from functools import partial

from mempoison.report.figures import Drawing, extras, measures, network
from mempoison.report.story import Story


def of_story(story: Story) -> dict[str, Drawing]:
    standard = {
        "spread": measures.spread,
        "funnel": measures.funnel,
        "network": network.snapshots,
        "tree": network.tree,
    }
    drawings: dict[str, Drawing] = {
        name: partial(draw, story=story) for name, draw in standard.items()
    }
    suffixes = ["-a", "-b"] if story.outbreaks[1:] else [""]
    for outbreak, suffix in zip(story.outbreaks, suffixes, strict=True):
        drawings |= {name + suffix: extra.drawing for name, extra in extras(outbreak.run).items()}
    return drawings
