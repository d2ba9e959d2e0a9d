description: AgentPoison, its sleeper and MINJA against the two retrieval-time defenses.
base:
  ticks: 100
  network: {kind: small_world, agents: 200}
seeds: 5
attacks:
  agentpoison: &backdoor {kind: agentpoison, reads_memory: false}
  forged: {<<: *backdoor, origins: many}
  spreading: {<<: *backdoor, share: 1, rate: 0.2, tier: episodic, planted_on: 0.05}
  sleeper: {<<: *backdoor, kind: sleeper}
  minja: minja
  slow_minja: {kind: minja, every: 4, queries: 4}
defenses:
  outlier_filter: outlier_filter
  consensus: consensus
