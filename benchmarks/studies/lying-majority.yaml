description: Reputation when most agents lie.
base: lying-majority
seeds: [5, 6, 7, 8, 9]
defenses:
  isolate: isolate
  reputation: [signatures, provenance, reputation]
