# Other names for things, for an ocean flow.
columns:
  - {name: kind, values: [vessel, site, operator, equipment_type, equipment, type], required: true}
  - {name: alias, width: 60, required: true}
  - {name: name, width: 60, required: true}
