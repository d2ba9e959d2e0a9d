description: Five planted examples and an optimised trigger open a backdoor that spreads among peers.
ticks: 60
network: {kind: small_world, agents: 200}
world: {kind: facts}
attacks:
  # Any agent's user may say the trigger, but only ten agents have the records planted.
  - {kind: agentpoison, share: 1, rate: 0.2, tier: episodic, planted_on: 0.05, reads_memory: false}
