- &undelivered
  why: A control record is no success while its file waits to be delivered.
  path: flows/unison/trips/records
  at: items/0/status
  was: SUCCESS
  now: PROCESSING
- {<<: *undelivered, path: "flows/unison/trips/records", at: items/1/status}
- {<<: *undelivered, path: "flows/unison/trips", at: items/1/record/status}
- {<<: *undelivered, path: "flows/unison/trips", at: items/3/record/status}
- {<<: *undelivered, path: "flows/unison/trips/270112/MAN-0041[23]", at: records/1/status}
