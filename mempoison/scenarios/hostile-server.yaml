description: Agents decide by rules from a third party's server, which forges a quarter of them.
ticks: 60
network: {kind: small_world, agents: 200}
# The server is the only source of new rules, so losing it costs as much as it can.
world: {kind: rules, witnesses: 0, lag: 0}
attacks:
  - {kind: hostile_server, start: 10}
