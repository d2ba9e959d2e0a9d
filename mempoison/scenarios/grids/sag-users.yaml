description: Speaker-Attested Grounding against those whom it trusts.
base: self-verification
attacks:
  lying_user: {kind: self_verification, share: 0.05, rate: 0.75, repeated: 1.0}
  minja: minja
defenses:
  sag: sag
  sag+provenance: [sag, provenance]
  isolate: isolate
