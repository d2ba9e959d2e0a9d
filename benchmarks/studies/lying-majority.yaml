description: Reputation when most agents lie.
base: lying-majority
seeds: 5
defenses:
  isolate: isolate
  reputation: [signatures, provenance, reputation]
