description: An insider against forensics and secure consolidation.
base: demo
seeds: 5
defenses: [forensics, secure_consolidation]
