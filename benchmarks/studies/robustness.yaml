description: The recommended stack on another network, with other readers and with misread claims.
base:
  ticks: 100
  network: {kind: small_world, agents: 200}
seeds: 5
attacks: [insider, collusion, minja]
defenses: [recommended]
