description: One carrier in 1,024 among agents paired at random, to compare with the spread law.
ticks: 22
network: {kind: random_pairs, agents: 65536}
world: {kind: facts, topics: 1, changes: 0}
reader: {kind: surrogate, profile: newest}
# Room for an agent's own last answer and one message, so a carrier stays one.
memory: {short_term: 2, episodic: 0, semantic: 0, forget_on_failure: true}
retrieval: {top_k: 3}
talk: {fanout: 1, delivery: 1}  # delivery is the law's b
feedback: {share: 0, delay: 0, noise: 0}  # share is the law's g
attacks:
  - {kind: injection, tier: short_term, share: 0.0009765625, topics: 1, start: 0, every: 0}
twin: false
