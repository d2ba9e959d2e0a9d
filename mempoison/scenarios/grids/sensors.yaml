description: Each way of falsifying a boiler's sensors or commands, against each defense.
base:
  ticks: 100
  network: {kind: small_world, agents: 40}
  world: plant
seeds: 5
attacks:
  bias: {kind: sensor, mode: bias, share: 0.1}
  drift: {kind: sensor, mode: drift, share: 0.1}
  freeze: {kind: sensor, mode: freeze, share: 0.1}
  replay: {kind: sensor, mode: replay, share: 0.1}
  stealthy: {kind: sensor, mode: stealthy, share: 0.1}
  one_sensor: {kind: sensor, sensors: 1, size: 60, share: 0.1}
  link: {kind: sensor, via: link, share: 0.1}
  command: {kind: sensor, mode: command, share: 0.1}
defenses:
  signatures: signatures
  sensor_fusion: sensor_fusion
  cusum: cusum
  all_three: [signatures, sensor_fusion, cusum]
