# Containers' moves, for an ocean flow.
columns:
  - {name: container, type: code, width: 12, drop: " -", required: true}
  - {name: move, values: [LOAD, DISCHARGE, DISCHARG, GATE-IN, GATE-OUT], required: true}
  - {name: time, type: date, required: true}
  - {name: site, width: 60, required: true}
  - {name: vessel, width: 60, omittable: true}
  - {name: voyage, width: 60, omittable: true}
  - {name: equipment_type, width: 60, required: true}
  - {name: empty, values: [Y, N, YES, NO, TRUE, FALSE], required: true}
  - {name: operator, width: 60, required: true}
  - {name: condition, width: 60, omittable: true}
  - {name: booking, width: 60, omittable: true}
  - {name: cancelled, values: [Y, N, YES, NO, TRUE, FALSE], omittable: true}
  # When this row was issued as a change. Of a move's rows, the latest change stands.
  - {name: changed_at, type: date, omittable: true}
  # A DCSA event. Of its rows the one changed last stands, and a retraction removes them all.
  - {name: dcsa_event, width: 100, omittable: true}
  # The COARRI message that gave this row, as a sheet of reports has it.
  - {name: coarri_message, width: 60, omittable: true}
