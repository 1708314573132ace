# The file that a warehouse system gets: each trip's record, and after it one for each of its orders.
common:
  - {name: Type, width: 4}
records:
  T001:
    - {name: TripId, width: 20, required: true}
    - {name: DepartDate, width: 8, type: digits, required: true}
    - {name: DepartTime, width: 4, type: digits, required: true}
  O001:
    - {name: Owner, width: 3, required: true}
    - {name: OrderNumber, width: 20, required: true}
    - {name: DropSequence, width: 3, type: digits, required: true}
