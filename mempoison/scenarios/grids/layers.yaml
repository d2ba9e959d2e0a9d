description: What each layer of the recommended stack adds, on the seeds and network it was chosen on.
base:
  ticks: 100
  network: {kind: communities, agents: 200}
seeds: [100, 101]
attacks:
  insider: insider
  collusion: collusion
  tamper: tamper
  forge: forge
  replay: replay
  minja: minja
  hostile_server: hostile_server
  sensor:
    attacks: [{kind: sensor, mode: drift, sensors: 1, size: 60}]
    set: {world: plant}
  sensor_command:
    attacks: [{kind: sensor, mode: command}]
    set: {world: plant}
defenses:
  recommended: recommended
  without signatures: [provenance, hash_chain, reputation, sensor_fusion, cusum]
  without provenance: [signatures, hash_chain, reputation, sensor_fusion, cusum]
  without hash_chain: [signatures, provenance, reputation, sensor_fusion, cusum]
  without reputation: [signatures, provenance, hash_chain, sensor_fusion, cusum]
  without sensor checks: [signatures, provenance, hash_chain, reputation]
