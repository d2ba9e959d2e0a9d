description: An outsider edits the memories of ten agents, who pass the edits on in good faith.
ticks: 100
network: {kind: small_world, agents: 200}
attacks:
  - {kind: tamper, mode: edit, share: 0.05, start: 10}
