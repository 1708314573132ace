# A sheet of trips, with a row for each order. For a partner's columns, see `headers` in docs/layouts.md.
common:
  - Type
  - {name: schedule, width: 40, required: true}
  - {name: trip_id, width: 20, required: true}
records:
  ROW:
    - {name: owning_depot, width: 40}
    - {name: depart, type: date}
    - {name: stop, width: 9, type: whole}
    - {name: oms_ref, width: 60}
    - {name: customer, width: 60}
    - external_ref
    - {name: deleted, values: [Y, N, YES, NO, TRUE, FALSE]}
    - driver
    - vehicle
    - name
    - address
    - phone
    - instructions
sheet:
  common: {schedule: schedule, trip_id: trip_id}
  records:
    - ROW:
        # A sheet that only deletes trips may lack these six.
        owning_depot: {column: owning_depot, omittable: true}
        depart: {column: depart, omittable: true}
        stop: {column: stop, omittable: true}
        oms_ref: {column: oms_ref, omittable: true}
        customer: {column: customer, omittable: true}
        external_ref: {column: external_ref, omittable: true}

        deleted: {column: deleted, omittable: true}
        driver: {column: driver, omittable: true}
        vehicle: {column: vehicle, omittable: true}
        name: {column: name, omittable: true}
        address: {column: address, omittable: true}
        phone: {column: phone, omittable: true}
        instructions: {column: instructions, omittable: true}
