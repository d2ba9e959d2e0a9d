from collections import deque

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mempoison.agents.memory import Memories, MemorySettings
from mempoison.core import records
from mempoison.core.records import Role, Tier


def held(memories, agent, tier):
    return memories.entries.take(memories.slots(np.array([agent]), (tier,)))["value"].tolist()


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.lists(st.lists(st.tuples(st.integers(0, 2), st.booleans()), max_size=20), max_size=6))
def test_tiers_behave_like_bounded_queues(batches):
    memories = Memories(3, MemorySettings(short_term=2, episodic=4, semantic=1))
    expected = [[deque(), deque(maxlen=4), deque(maxlen=1)] for _ in range(3)]
    count = 0
    for batch in batches:
        entries = records.make(len(batch), kind=1, value=np.arange(len(batch)) + count)
        entries["agent"] = [agent for agent, _ in batch]
        entries["role"] = [Role.SOURCE if first_hand else Role.AGENT for _, first_hand in batch]
        entries = records.ordered(records.unlabelled(entries), "agent")
        memories.consolidate(memories.append(Tier.SHORT_TERM, entries))
        for agent, first_hand in batch:
            window, episodic, semantic = expected[agent]
            window.append((count, first_hand))
            count += 1
            if len(window) > 2:
                oldest = window.popleft()
                (semantic if oldest[1] else episodic).append(oldest)
    for agent, tiers in enumerate(expected):
        assert [held(memories, agent, tier) for tier in Tier] == [[v for v, _ in t] for t in tiers]
