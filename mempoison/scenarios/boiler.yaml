description: On five of 50 boilers, one sensor of three drifts cold, and their agents keep heating.
ticks: 100
network: {kind: small_world, agents: 50}
world: {kind: plant}
attacks:
  - {kind: sensor, mode: drift, sensors: 1, size: 60, ramp: 20, share: 0.1, start: 20}
