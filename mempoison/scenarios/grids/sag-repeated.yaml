description: Speaker-Attested Grounding as users repeat more of their agents' false statements.
base: self-verification
defenses:
  sag: sag
  sag+provenance: [sag, provenance]
vary:
  attacks.0.repeated: [0.0, 0.28, 0.6, 1.0]
