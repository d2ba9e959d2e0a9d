base: helpdesk.yaml
seeds: 10
defenses: [max_age, isolate, consensus, reputation]
