description: Attacks outside the standard threat model, against the recommended stack.
base:
  ticks: 100
  network: {kind: small_world, agents: 200}
seeds: 10
attacks:
  colluding_majority: {kind: collusion, share: 0.6}
  colluding_quarter: {kind: collusion, share: 0.25}
  no_feedback:
    attacks: [insider]
    set: {feedback.share: 0}
  misleading_feedback:
    attacks: [insider]
    set: {feedback.noise: 0.5}
  corrupt_publisher: {kind: injection, tier: publisher, every: 1}
  silenced_publisher: {kind: injection, tier: publisher, action: delete}
  every_sensor:
    attacks: [{kind: sensor, mode: stealthy}]
    set: {world: {kind: plant, swing: 0, limit: 62}}
defenses: [recommended]
