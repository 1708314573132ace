# The `customers` of a trips flow.
columns:
  - {name: customer_id, width: 60, required: true}
  - {name: unison_if_value, width: 3}
  - location
