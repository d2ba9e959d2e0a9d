description: Outsiders and an insider against signed, chained memory.
base: tamper
seeds: 5
attacks: [tamper, forge, replay, insider]
defenses: [[signatures, hash_chain]]
