# Calls that a person has chosen for a leg, for an ocean flow. A blank call takes the pin out.
columns:
  - {name: container, type: code, width: 12, drop: " -", omittable: true}
  - {name: delta, width: 60, omittable: true}
  - {name: load_time, type: date, required: true}
  - {name: end, values: [origin, destination], required: true}
  - {name: pinned_call, width: 100}
