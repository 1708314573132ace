# Vessels' calls, for an ocean flow.
columns:
  - {name: call_id, width: 100, required: true}
  - {name: vessel, width: 60, required: true}
  - {name: site, width: 60, required: true}
  - {name: arrival, type: date, required: true}
  - {name: departure, type: date, required: true}
  - {name: actual_arrival, type: date, omittable: true}
  - {name: actual_departure, type: date, omittable: true}
  - {name: arrival_voyage, width: 60, omittable: true}
  - {name: departure_voyage, width: 60, omittable: true}
  - {name: omitted, values: [Y, N, YES, NO, TRUE, FALSE], omittable: true}
  - {name: vessel_name, width: 100, omittable: true}
  - {name: service, width: 100, omittable: true}
  - {name: vessel_operator, width: 100, omittable: true}
  - {name: transport_mode, width: 100, omittable: true}
  - {name: route, width: 100, omittable: true}
