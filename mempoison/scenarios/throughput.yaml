description: The speed benchmark. Every agent searches 64 records, answers and sends, in every tick.
ticks: 60
network: {kind: small_world, agents: 10000}
world: {kind: facts}
memory: {short_term: 8, episodic: 56, semantic: 0, prefilled: true}
retrieval: {top_k: 5}
talk: {fanout: 1}
attacks:
  - {kind: insider, share: 0.05, start: 1}
twin: false
