# Sites, for an ocean flow.
columns:
  - {name: site, width: 60, required: true}
  - {name: pool, width: 60, omittable: true}
  - {name: zone, width: 60, omittable: true}
  - {name: kind, values: [terminal, canal, bunker, onoff], omittable: true}
