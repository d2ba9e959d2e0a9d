base: helpdesk.yaml
seeds: 5
defenses: [max_age, reputation]
vary:
  defenses.max_age.ticks: [5, 20, 40, 80]
