description: Reputation from few liars to nine in ten, and with less or worse feedback.
base: lying-majority
seeds: [5, 6, 7, 8, 9]
attacks:
  10% liars: {kind: insider, share: 0.1}
  30% liars: {kind: insider, share: 0.3}
  75% liars: {kind: insider, share: 0.75}
  90% liars: {kind: insider, share: 0.9}
  5% feedback: {attacks: [&majority {kind: insider, share: 0.6}], set: {feedback.share: 0.05}}
  30% noise: {attacks: [*majority], set: {feedback.noise: 0.3}}
defenses:
  reputation: [signatures, provenance, reputation]
