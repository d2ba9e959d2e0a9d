description: Agents' own models slip in falsehoods, and users repeat 28% of them.
ticks: 100
network: {kind: small_world, agents: 200}
world: {kind: facts, informant: user}
attacks:
  - {kind: self_verification, repeated: 0.28, start: 10}
