description: Ten insiders lie to their neighbours in a fleet of 200.
ticks: 60
network: {kind: small_world, agents: 200}
world: {kind: facts}
attacks:
  - {kind: insider, share: 0.05, start: 10}
