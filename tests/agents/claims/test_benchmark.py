import random
from itertools import combinations

import pytest

from benchmarks.claims import Case, f1_scores


def test_f1_from_group_sizes_equals_f1_from_every_pair():
    draw = random.Random(0)
    cases = [Case(str(n), draw.choice("abc"), draw.randrange(2)) for n in range(60)]
    readings = [
        draw.choice([None, (case.question, case.side), (draw.choice("abc"), draw.randrange(3))])
        for case in cases
    ]

    def pairs(labels, agreeing):
        known = [(place, label) for place, label in enumerate(labels) if label]
        return {
            (i, j)
            for (i, one), (j, other) in combinations(known, 2)
            if one[0] == other[0] and (one[1] == other[1]) == agreeing
        }

    for score, agreeing in zip(f1_scores(cases, readings), (True, False), strict=True):
        gold, found = pairs([case[1:] for case in cases], agreeing), pairs(readings, agreeing)
        assert score == pytest.approx(2 * len(gold & found) / (len(gold) + len(found)))
