# A sheet of loads, with a row for each product, empty container or service. For a partner's columns, see
# `headers` in docs/layouts.md.
common:
  - Type
  - {name: load_id, width: 100, required: true}
records:
  ROW:
    - {name: driver, width: 100}
    - {name: vehicle, width: 100}
    - {name: date, type: date}
    - {name: job_id, width: 130}
    - {name: type, values: [D, C, S]}
    - {name: sequence, width: 9, type: whole}
    - {name: name, width: 500}
    - {name: address, width: 1000}
    - {name: instructions, width: 4000}
    - {name: phone, width: 100}
    - {name: window, width: 100}
    - {name: container_id, width: 100}
    - {name: container_description, width: 1000}
    - {name: line, width: 9, type: whole}
    - {name: code, width: 100}
    - {name: description, width: 1000}
    - {name: quantity, width: 15, type: number}
    - {name: service_id, width: 100}
sheet:
  common: {load_id: load_id}
  records:
    - ROW:
        driver: driver
        job_id: job_id
        type: type
        vehicle: {column: vehicle, omittable: true}
        date: {column: date, omittable: true}
        sequence: {column: sequence, omittable: true}
        name: {column: name, omittable: true}
        address: {column: address, omittable: true}
        instructions: {column: instructions, omittable: true}
        phone: {column: phone, omittable: true}
        window: {column: window, omittable: true}
        container_id: {column: container_id, omittable: true}
        container_description: {column: container_description, omittable: true}
        line: {column: line, omittable: true}
        code: {column: code, omittable: true}
        description: {column: description, omittable: true}
        quantity: {column: quantity, omittable: true}
        service_id: {column: service_id, omittable: true}
