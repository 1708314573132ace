# DCSA events that have been taken back, for an ocean flow.
columns:
  - {name: retracted_dcsa_event, width: 100, required: true}
