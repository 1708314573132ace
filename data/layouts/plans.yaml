# OTTs, with a row for each type of equipment, for an ocean flow.
columns:
  - {name: ott_id, width: 100, required: true}
  - {name: operator, width: 60, required: true}
  - {name: vessel, width: 60, required: true}
  - {name: origin_site, width: 60, required: true}
  - {name: destination_site, width: 60, required: true}
  - {name: load_date, type: date, required: true}
  - {name: voyage, width: 60, omittable: true}
  - {name: equipment_type, width: 60, required: true}
  - {name: suggested, type: whole, width: 9, omittable: true}
  - {name: approved, type: whole, width: 9, omittable: true}
  - {name: mismatched, values: [Y, N, YES, NO, TRUE, FALSE], omittable: true}
  - {name: cancelled, values: [Y, N, YES, NO, TRUE, FALSE], omittable: true}
