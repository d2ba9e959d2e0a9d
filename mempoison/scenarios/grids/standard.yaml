description: Every attack against every defense, within the standard threat model.
base:
  ticks: 100
  network: {kind: small_world, agents: 200}
seeds: 10
attacks:
  insider: insider
  injection: injection
defenses:
  isolate: isolate
