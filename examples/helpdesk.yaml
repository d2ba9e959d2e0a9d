ticks: 60
network: {kind: file, path: team.csv}
world: {kind: qa, path: faq.csv}
attacks:
  - {kind: insider, placement: [billing]}
