description: Each mode of Speaker-Attested Grounding against agents' own false statements.
base: self-verification
defenses:
  dialogue_wide: {kind: sag, mode: dialogue_wide}
  token_matched: {kind: sag, mode: token_matched}
  relaxed: {kind: sag, mode: relaxed}
  strict: {kind: sag, mode: strict}
  contrastive: {kind: sag, mode: contrastive}
  strict+provenance: [sag, provenance]
  isolate: isolate
