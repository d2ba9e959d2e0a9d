description: Where the recommended stack holds against liars, and where it fails.
base:
  ticks: 100
  network: {kind: small_world, agents: 200}
seeds: 10
attacks:
  insiders: insider
  one_target: {kind: insider, targets: 1}
  varied_wording: {kind: insider, wording: varied}
  former_truth: {kind: insider, decoy: former}
  collusion: collusion
  focused_collusion: {kind: collusion, targets: 1}
  eight_agents: {attacks: [insider], set: {network.agents: 8}}
  scarce_feedback: {attacks: [insider], set: {feedback.share: 0.01, feedback.delay: 30}}
  no_feedback: {attacks: [insider], set: {feedback.share: 0}}
  many_topics: {attacks: [insider], set: {world.topics: 500}}
defenses: [recommended]
