description: Three agents in five lie all the time, and feedback is scarce and noisy.
ticks: 300
network: {kind: small_world, agents: 200}
feedback: {share: 0.2, noise: 0.1}
attacks:
  - {kind: insider, share: 0.6, start: 10}
