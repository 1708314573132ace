openapi: 3.1.0
info:
  title: Crossdock
  version: "1"
  description: >-
    All that the console does. `x-roles` says who may call an operation; with none, it needs no sign-in. A caller
    that is limited to some flows sees nothing of the others. A list gives `next` while there may be more: pass it
    back as `after`. Times are ISO 8601 in UTC. One id names one arrival, message or delivery, except that an
    arrival's first message shares its id. A read that takes longer than `read_timeout` gets 504. A request that finds
    its queue full gets 503, with `Retry-After`.
security: [{token: []}, {session: []}]
x-shared:
  - &readers [viewer, operator, admin]
  - &operators [operator, admin]
  - &senders [operator, admin, partner]
  - &watchers [viewer, operator, admin, partner]
  - &everyone [viewer, operator, admin, partner, driver]
  - &text {type: string}
  - &maybe_text {type: [string, "null"]}
  - &int {type: integer}
  - &bool {type: boolean}
  - &time {type: [string, "null"], format: date-time}
  - &texts {type: array, items: *text}
  - &capped {type: integer, description: "Counted up to 100,000"}
  - &role {enum: *everyone}
  - &message_state {enum: [waiting, held, hospital, done, filtered, discarded]}
  - &delivery_state {enum: [waiting, hospital, delivered, discarded]}
  - &id {name: id, in: path, required: true, schema: *int}
  - &name {name: name, in: path, required: true, schema: *text}
  - &flow {name: flow, in: path, required: true, schema: *text}
  - &of_flow {name: flow, in: query, schema: *text}
  - &in_flow {name: flow, in: query, required: true, schema: *text}
  - &after {name: after, in: query, schema: *text}
  - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
  - &file_name {name: name, in: query, schema: *text}
  - &as_partner {name: partner, in: query, schema: *text, description: "For an operator: the side that it comes from"}
  - &whose {type: [string, "null"], description: The partner whose it is. Null for our own}
  - &file {content: {application/octet-stream: {}}}
  - &refusal {description: Refused, content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}}
  - &done {"200": {description: Done}, default: *refusal}
  - &download {"200": {description: An attachment, <<: *file}, default: *refusal}
paths:
  /:
    get: {summary: The console, x-roles: [], security: [], responses: *done}
  /assets/{name}:
    get: {summary: Its script and styles, x-roles: [], security: [], parameters: [*name], responses: *done}
  /healthz:
    get: {summary: Whether the store can be used, x-roles: [], security: [], responses: *done}
  /metrics:
    get:
      summary: Figures for each flow, in Prometheus's text format
      x-roles: *readers
      responses:
        "200": {description: Now, content: {text/plain: {}}}
        default: *refusal

  /api/v1/session:
    post:
      summary: Sign in, and get a cookie. 401 for a wrong password; 429 with Retry-After after five
      x-roles: []
      security: []
      requestBody: {content: {application/json: {schema: {properties: {name: *text, password: *text}}}}}
      responses: &me
        "200": {description: The caller, content: {application/json: {schema: {$ref: "#/components/schemas/Me"}}}}
        default: *refusal
    get: {summary: Who is calling, x-roles: *everyone, responses: *me}
    delete: {summary: Sign out, x-roles: *everyone, responses: *done}
  /api/v1/session/password:
    put:
      summary: Change one's own password, which ends one's other sessions
      x-roles: *everyone
      requestBody: {content: {application/json: {schema: {properties: {old: *text, new: *text}}}}}
      responses: *me

  /api/v1/overview:
    get:
      summary: How every flow stands
      x-roles: *readers
      responses:
        "200": {description: Now, content: {application/json: {schema: {$ref: "#/components/schemas/Overview"}}}}
        default: *refusal
  /api/v1/alerts:
    get:
      summary: Alerts, newest first
      x-roles: *readers
      parameters: [*of_flow, {name: open, in: query, schema: *bool}, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {$ref: "#/components/schemas/Alert"}}}}}}}
        default: *refusal
  /api/v1/search:
    get:
      summary: All that touched a reference, whatever its case and punctuation
      description: >-
        With no exact match, or with `partial`, it gives references that start with `q`, of any age, and those that
        contain it among the newest. Follow `next` to look further back; a page may be empty or repeat a message.
      x-roles: *readers
      parameters:
        [{name: q, in: query, required: true, schema: *text}, {name: partial, in: query, schema: *bool}, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/Finding"}}}}
        default: *refusal

  /api/v1/arrivals:
    get:
      summary: Arrivals, newest first. A partner gets its own
      x-roles: *watchers
      parameters: [*of_flow, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {$ref: "#/components/schemas/Arrival"}}}}}}}
        default: *refusal
  /api/v1/arrivals/{id}:
    get:
      summary: One arrival
      x-roles: *watchers
      parameters: [*id]
      responses:
        "200": {description: It, content: {application/json: {schema: {$ref: "#/components/schemas/Arrival"}}}}
        default: *refusal
  /api/v1/arrivals/{id}/body:
    get: {summary: "Its bytes. A partner gets 403 for a load that was made of its trip", x-roles: *watchers,
          parameters: [*id], responses: *download}
  /api/v1/arrivals/{id}/report:
    get: {summary: "What has come of it so far, as text for its sender", x-roles: *watchers, parameters: [*id],
          responses: *download}
  /api/v1/arrivals/{id}/replay:
    post:
      summary: Take its bytes in again, as a new arrival
      x-roles: *operators
      parameters: [*id]
      responses: &queued
        "202": {description: On disk, content: {application/json: {schema: {properties: {id: *int, repeated: *bool}}}}}
        default: *refusal
  /api/v1/messages:
    get:
      summary: A flow's messages in one state, newest first; or an arrival's in that state, in order
      x-roles: *readers
      parameters: [*in_flow, {name: state, in: query, required: true, schema: *message_state},
                   {name: arrival, in: query, schema: *int}, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {$ref: "#/components/schemas/Message"}}}}}}}
        default: *refusal
  /api/v1/messages/{id}:
    get:
      summary: One message's timeline
      x-roles: *readers
      parameters: [*id]
      responses:
        "200": {description: It, content: {application/json: {schema: {$ref: "#/components/schemas/Finding"}}}}
        default: *refusal
  /api/v1/messages/{id}/body:
    get: {summary: "Its bytes, now or before any edit", x-roles: *readers,
          parameters: [*id, {name: original, in: query, schema: *bool}], responses: *download}
  /api/v1/deliveries:
    get:
      summary: A flow's deliveries in one state, newest first
      x-roles: *readers
      parameters: [*in_flow, {name: state, in: query, required: true, schema: *delivery_state}, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {$ref: "#/components/schemas/Delivery"}}}}}}}
        default: *refusal
  /api/v1/deliveries/{id}/body:
    get: {summary: Its bytes, x-roles: *readers, parameters: [*id], responses: *download}
  /api/v1/deliveries/{id}/resend:
    post: {summary: "Send a finished delivery's name and bytes again, under a new id. 409 for a numbered file",
           x-roles: *operators, parameters: [*id], responses: *queued}
  /api/v1/deliveries/{id}/discard:
    post: {summary: Give up one that has yet to get through, x-roles: *operators, parameters: [*id], responses: *done}

  /api/v1/cases:
    get:
      summary: The cases of a hospital group, oldest first
      x-roles: *readers
      parameters: [*in_flow, {name: code, in: query, required: true, schema: *text},
                   {name: detail, in: query, schema: *text}, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {$ref: "#/components/schemas/Case"}}}}}}}
        default: *refusal
  /api/v1/cases/groups:
    get:
      summary: The hospital by cause and value, largest first, up to 500 groups
      x-roles: *readers
      parameters: [*of_flow]
      responses:
        "200": {description: Groups, content: {application/json: {schema: {properties: {
          items: {items: {$ref: "#/components/schemas/Group"}}}}}}}
        default: *refusal
  /api/v1/cases/retry:
    post: &repair
      summary: Queue cases again. Name them by `ids`, or a group by `flow`, `code` and `detail`
      x-roles: *operators
      requestBody: {content: {application/json: {schema: {properties: {
        ids: {items: *int}, flow: *text, code: *text, detail: *text}}}}}
      responses:
        "200":
          description: How many, and how many overridable cases a retry of a group has left
          content: {application/json: {schema: {properties: {count: *int, left: *int}}}}
        default: *refusal
  /api/v1/cases/discard:
    post: {<<: *repair, summary: "Give cases up, named as for a retry"}
  /api/v1/cases/give:
    post: {<<: *repair, summary: "Retry `not-yours` cases, and give each one's sender the records that it names"}
  /api/v1/cases/{id}:
    get:
      summary: A case in full, also once it has left the hospital
      x-roles: *readers
      parameters: [*id]
      responses:
        "200": {description: It, content: {application/json: {schema: {$ref: "#/components/schemas/Case"}}}}
        default: *refusal
  /api/v1/cases/{id}/record:
    parameters: [*id]
    get:
      summary: A case's text and named cells, with each problem in its place
      x-roles: *readers
      responses:
        "200": {description: It, content: {application/json: {schema: {$ref: "#/components/schemas/Record"}}}}
        default: *refusal
    put:
      summary: Correct its `text` or some `cells`, and retry. 409 if `version` is no longer the record's
      x-roles: *operators
      requestBody: {content: {application/json: {schema: {required: [version], properties: {
        version: *int, text: *text, cells: {items: {properties: {record: *int, cell: *int, value: *text}}}}}}}}
      responses: *done
  /api/v1/cases/{id}/body:
    put: {summary: "Replace a message's bytes, and retry it", x-roles: *operators, parameters: [*id],
          requestBody: *file, responses: *done}

  /api/v1/flows/{flow}/arrivals:
    post:
      summary: Send a file in. 409 if the key came before with other bytes; 413 past `max_file`
      x-roles: *senders
      parameters: [*flow, *file_name, *as_partner, {name: Idempotency-Key, in: header, schema: *text}]
      requestBody: *file
      responses: *queued
  /api/v1/flows/{flow}/preview:
    post:
      summary: What a file of up to 16 MB would do to an empty store. Nothing is stored or sent
      x-roles: *operators
      parameters: [*flow, *file_name, *as_partner]
      requestBody: *file
      responses:
        "200": {description: That, content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}}
        default: *refusal
  /api/v1/flows/{flow}/pause:
    post: {summary: Hold the flow's deliveries, x-roles: *operators, parameters: [*flow], responses: *done}
  /api/v1/flows/{flow}/resume:
    post: {summary: Free them. A flow whose `needs_sequence` is set needs `next_sequence`, x-roles: *operators,
           parameters: [*flow, {name: next_sequence, in: query, schema: *int}], responses: *done}
  /api/v1/flows/{flow}/endpoints/{id}/test:
    post:
      summary: Sign in to an endpoint, taking and sending nothing
      x-roles: *operators
      parameters: [*flow, *id]
      responses:
        "200": {description: The result, content: {application/json: {schema: {properties: {
          works: *bool, cause: *maybe_text}}}}}
        default: *refusal
  /api/v1/flows/{flow}/endpoints/{id}/pause:
    post: {summary: Leave one endpoint alone, x-roles: *operators, parameters: [*flow, *id], responses: *done}
  /api/v1/flows/{flow}/endpoints/{id}/resume:
    post: {summary: "Use it again, and try it now", x-roles: *operators, parameters: [*flow, *id], responses: *done}
  /api/v1/flows/{flow}/endpoints/{id}/discard:
    post:
      summary: Give up all that waits for this destination
      x-roles: *operators
      parameters: [*flow, *id]
      responses: &counted
        "200": {description: How many, content: {application/json: {schema: {properties: {count: *int}}}}}
        default: *refusal
  /api/v1/flows/{flow}/endpoints/{id}/move:
    post:
      summary: Send all that waits for this destination to the one whose id is `to`
      description: If that is a partner's, and the deliveries were not meant for it, `to_partner` must name it.
      x-roles: *operators
      parameters: [*flow, *id]
      requestBody: {content: {application/json: {schema: {properties: {to: *int, to_partner: *text}}}}}
      responses: *counted
  /api/v1/flows/{flow}/codes:
    get:
      summary: The names of the flow's code tables, and the codes that people added to them
      x-roles: *readers
      parameters: [*flow]
      responses:
        "200": {description: Those, content: {application/json: {schema: {properties: {
          tables: *texts, items: {items: {properties: {table: *text, code: *text, who: *text, added: *time}}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/codes/{table}/{code}:
    parameters: [*flow, {<<: *name, name: table}, {<<: *name, name: code}]
    put: {summary: Add a code, x-roles: *operators, responses: *done}
    delete: {summary: Remove an added code, x-roles: *operators, responses: *done}

  /api/v1/users:
    get:
      summary: Users, by name
      x-roles: [admin]
      parameters: [*after, *limit]
      responses: &parties
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {$ref: "#/components/schemas/Party"}}}}}}}
        default: *refusal
    post:
      summary: Add a user. The password has 8 characters or more. `partner` implies that role
      x-roles: [admin]
      requestBody: {content: {application/json: {schema: {properties: {
        name: *text, role: *role, partner: *text, flows: *texts, password: *text}}}}}
      responses: *done
  /api/v1/users/{name}:
    patch:
      summary: Change any of these, at once. An empty `partner` is the user's own name
      x-roles: [admin]
      parameters: [*name]
      requestBody: {content: {application/json: {schema: {properties: {
        role: *role, partner: *text, flows: *texts, password: *text, disabled: *bool}}}}}
      responses: *done
  /api/v1/tokens:
    get: {summary: "Tokens, by name", x-roles: [admin], parameters: [*after, *limit], responses: *parties}
    post:
      summary: Make a token, which is given this once. `partner` implies that role
      x-roles: [admin]
      requestBody: {content: {application/json: {schema: {properties: {
        name: *text, role: *role, partner: *text, flows: *texts}}}}}
      responses:
        "200": {description: It, content: {application/json: {schema: {properties: {token: *text}}}}}
        default: *refusal
  /api/v1/tokens/{name}:
    delete: {summary: Revoke a token, x-roles: [admin], parameters: [*name], responses: *done}
  /api/v1/audit:
    get:
      summary: What people did, newest first
      x-roles: *readers
      description: Only an admin with every flow sees what was done to users and tokens.
      parameters: [*of_flow, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {next: *maybe_text,
          items: {items: {properties: {id: *int, time: *time, who: *text, flow: *text, action: *text}}}}}}}}
        default: *refusal

  /api/v1/flows/{flow}/masters:
    get:
      summary: An air flow's masters, last changed first; or in order, those whose `number` starts so
      x-roles: *readers
      parameters: [*flow, {<<: *of_flow, name: number}, &blocked {name: blocked, in: query, schema: *bool},
                   *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {$ref: "#/components/schemas/Master"}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/masters/{master}:
    get:
      summary: Can it fly?
      x-roles: *readers
      parameters: [*flow, &master {<<: *name, name: master}]
      responses:
        "200": {description: It, content: {application/json: {schema: {$ref: "#/components/schemas/Master"}}}}
        default: *refusal
  /api/v1/flows/{flow}/masters/{master}/send:
    post: {summary: "Send its changed and undelivered FHLs, without waiting for `quiet` or for the houses now missing",
           x-roles: *operators, parameters: [*flow, *master], responses: *done}
  /api/v1/flows/{flow}/masters/{master}/route:
    put: {summary: "Choose its route, whatever its houses say", x-roles: *operators, parameters: [*flow, *master],
          requestBody: {content: {application/json: {schema: {required: [origin, destination]}}}}, responses: *done}
  /api/v1/flows/{flow}/masters/{master}/clear:
    post: {summary: Clear the airline's rejection of the master, x-roles: *operators, parameters: [*flow, *master],
           responses: *done}
  /api/v1/flows/{flow}/masters/{master}/houses:
    get:
      summary: Its houses that have loaded, by number
      x-roles: *readers
      parameters: [*flow, *master, *blocked, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {$ref: "#/components/schemas/House"}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/masters/{master}/houses/{house}:
    get:
      summary: One of them
      x-roles: *readers
      parameters: &of_house [*flow, *master, {<<: *name, name: house}]
      responses:
        "200": {description: It, content: {application/json: {schema: {$ref: "#/components/schemas/House"}}}}
        default: *refusal
  /api/v1/flows/{flow}/masters/{master}/houses/{house}/goods:
    put: {summary: "Enter its pieces and its weight. `unit` is K or L; by default the MAN's, or else K",
          x-roles: *operators, parameters: *of_house,
          requestBody: {content: {application/json: {schema: {required: [pieces, weight]}}}}, responses: *done}
  /api/v1/flows/{flow}/masters/{master}/houses/{house}/cancel:
    post: {summary: Take it off its master, x-roles: *operators, parameters: *of_house, responses: *done}
  /api/v1/flows/{flow}/masters/{master}/houses/{house}/restore:
    post: {summary: Undo that, x-roles: *operators, parameters: *of_house, responses: *done}
  /api/v1/flows/{flow}/masters/{master}/houses/{house}/keep:
    post: {summary: "Keep it cancelled in spite of new data, or on both masters, and end that alert",
           x-roles: *operators, parameters: *of_house, responses: *done}
  /api/v1/flows/{flow}/masters/{master}/houses/{house}/clear:
    post: {summary: Clear the airline's rejection of it, x-roles: *operators, parameters: *of_house, responses: *done}

  /api/v1/flows/{flow}/trips:
    get:
      summary: "Trips, latest departure first. It takes one filter: see trips.md"
      x-roles: *readers
      parameters: [*flow, {<<: *of_flow, name: day}, {<<: *of_flow, name: schedule}, {<<: *of_flow, name: id},
                   {<<: *blocked, name: failed}, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          depot: *text, next: *maybe_text, items: {items: {$ref: "#/components/schemas/Trip"}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/trips/records:
    get:
      summary: Control records, newest first
      x-roles: *readers
      parameters: [*flow, {name: status, in: query, schema: &record_status {enum: [NEW, PROCESSING, SUCCESS, FAILURE]}},
                   *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {$ref: "#/components/schemas/ControlRecord"}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/trips/resend:
    post: {summary: Send again all trips that have yet to leave, x-roles: *operators, parameters: [*flow],
           responses: *done}
  /api/v1/flows/{flow}/trips/{schedule}/{trip}:
    parameters: [*flow, &schedule {<<: *name, name: schedule}, &trip {<<: *name, name: trip}]
    get: {summary: "A trip and its orders, with an ETag: see trips.md", x-roles: *readers, responses: *done}
    put: {summary: Set a trip. It takes If-Match and If-None-Match, x-roles: *senders,
          requestBody: {content: {application/json: {}}}, responses: *done}
    delete: {summary: Delete a trip. It takes If-Match, x-roles: *senders, responses: *done}
  /api/v1/flows/{flow}/trips/{schedule}/{trip}/resend:
    post: {summary: Send it again as it is now, x-roles: *operators, parameters: [*flow, *schedule, *trip],
           responses: *done}
  /api/v1/flows/{flow}/trips/{schedule}/{trip}/orders/{order}:
    parameters: [*flow, *schedule, *trip, {<<: *name, name: order}]
    put: {summary: "Set an order or move it here, keeping what the body omits. It takes If-Match and If-None-Match",
          x-roles: *senders, requestBody: {content: {application/json: {}}}, responses: *done}
    delete: {summary: Take an order off the trip. It takes If-Match, x-roles: *senders, responses: *done}

  /driver:
    get: {summary: "Leads to the driver's app", x-roles: [], security: [], responses: {"308": {description: It is there}}}
  /driver/:
    get: {summary: "The driver's app", x-roles: [], security: [], responses: *done}
  /driver/{name}:
    get: {summary: Its files, x-roles: [], security: [], parameters: [*name], responses: *done}
  /epod:
    post: {summary: "A device's message, in XML: see epod.md. It carries its own sign-in", x-roles: [], security: [],
           requestBody: {content: {application/xml: {}}}, responses: *done}
  /epod/photos/{sha256}:
    put: {summary: "A photo, before the result that names it. 409 past the driver's `photo_quota`", x-roles: [driver],
          parameters: [&sha256 {<<: *name, name: sha256}], requestBody: *file, responses: *done}
  /api/v1/flows/{flow}/loads:
    get:
      summary: The loads of one `date` (empty for those with none); without it, all that have open jobs
      x-roles: *readers
      parameters:
        - *flow
        - {name: date, in: query, schema: *text}
        - {name: only, in: query, schema: {enum: [P, I, C, X, short, unassigned, unknown_driver, behind]},
           description: "With `date`: those with a job of that status, or that the day counts under that name"}
        - {name: before, in: query, schema: *text, description: "Without `date`: those of earlier days, or of none"}
        - *after
        - *limit
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {$ref: "#/components/schemas/LoadInDetail"}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/days/{date}:
    get:
      summary: How a day is going
      x-roles: *readers
      parameters: [*flow, {<<: *name, name: date}]
      responses:
        "200": {description: Its counts, content: {application/json: {schema: {properties: {
          loads: *int, jobs: {properties: {P: *int, I: *int, C: *int, X: *int}},
          unassigned: {<<: *int, description: Open loads with no driver},
          short: {<<: *int, description: Complete jobs whose goods were short or refused},
          unknown_driver: {<<: *int, description: Open loads whose driver cannot sign on},
          undated: {<<: *int, description: Open loads with no date},
          cases: {<<: *int, description: "The flow's messages in the hospital, of any day"},
          behind: {<<: *int, description: Open loads whose latest change the phone lacks},
          left_open: {<<: *int, description: "Open loads of earlier days, or of none"},
          conflicts: {<<: *int, description: "Open ones, of any day"}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/loads/{load}:
    parameters: [*flow, &load {<<: *name, name: load}]
    get: {summary: "The load as in epod.md, with each job's status; or with `detail` a LoadInDetail", x-roles: *readers,
          parameters: [{name: detail, in: query, schema: *bool}, {name: date, in: query, schema: *text,
            description: "A day that the load has left, for the jobs that ended then"}], responses: *done}
    put:
      summary: "Set a whole load; `problems` has any warnings. 409 if that would change a locked job; 422 for errors"
      description: With `If-Match` and the quoted `version`, or `If-None-Match` for a new one, 412 if that does not hold.
        A partner gets 403 for another's load or job.
      x-roles: *senders
      parameters:
        - {name: from, in: query, schema: *text, description: The load that a job is moved from}
        - {name: from_version, in: query, schema: *text, description: 412 unless this is that load's `version`}
      requestBody: {content: {application/json: {}}}
      responses: *done
    delete: {summary: "Delete a load, but for the jobs that have ended", x-roles: *senders, responses: *done}
  /api/v1/flows/{flow}/loads/{load}/release:
    post: {summary: "Return every open job to P, and take the driver off", x-roles: *operators,
           parameters: [*flow, *load], responses: *done}
  /api/v1/flows/{flow}/loads/{load}/status:
    post: {summary: Set every open job's status, x-roles: *operators, parameters: [*flow, *load], responses: *done,
           requestBody: &status {content: {application/json: {schema: {properties: {status: {enum: [P, C, X]}}}}}}}
  /api/v1/flows/{flow}/jobs/{job}:
    get: {summary: "A `job` with its `status`, `failed`, `attempt`, `load`, `date`, `driver` and `owner`. One that was
            removed has an empty `load`", x-roles: *readers, responses: *done, parameters: [*flow, &job {<<: *name, name: job},
            &attempt {name: attempt, in: query, schema: *int, description: By default the latest}]}
  /api/v1/flows/{flow}/jobs/{job}/release:
    post: {summary: Return a job to P, x-roles: *operators, parameters: [*flow, *job, *attempt], responses: *done}
  /api/v1/flows/{flow}/jobs/{job}/status:
    post: {summary: Set a job's status, x-roles: *operators, parameters: [*flow, *job, *attempt], requestBody: *status,
           responses: *done}
  /api/v1/flows/{flow}/drivers:
    get: {summary: The users who drive for the flow, x-roles: *readers, parameters: [*flow, *after, *limit],
          responses: *parties}
  /api/v1/flows/{flow}/drivers/{name}/code:
    post:
      summary: What signs a driver's phone on within 15 minutes, for a QR code
      x-roles: *operators
      parameters: [*flow, *name]
      responses:
        "200": {description: It, content: {application/json: {schema: {properties: {
          site: *text, user: *text, token: *text, expires: *time}}}}}
        default: *refusal
  /api/v1/flows/{flow}/results:
    get:
      summary: "Drivers' results, newest first: all, those of one job, or the open conflicts"
      x-roles: *readers
      parameters:
        [*flow, {name: job, in: query, schema: *text}, {name: conflicts, in: query, schema: *bool},
         {name: short, in: query, schema: *bool, description: Only those whose goods were short or refused}, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: &results {items: {$ref: "#/components/schemas/Result"}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/results/{id}:
    get:
      summary: A proof as it goes to `to`, beside the job as it was then and as it is now
      x-roles: *readers
      parameters: [*flow, *id]
      responses:
        "200": {description: It, content: {application/json: {schema: {properties: {
          id: *int, proof: {type: object}, vehicle: *text, conflict: *maybe_text, settled: *maybe_text,
          missing_photos: *texts, job_then: {type: [object, "null"]}, attempt: *int,
          job_seen: {type: [object, "null"], description: "As the driver had it, if that is known"},
          goods: {enum: [whole, short, refused]}, owner: *maybe_text,
          now: {type: [object, "null"], properties: {job: {type: object}, status: *text, load: *text, driver: *text,
                attempt: *int, date: *text, failed: *bool, owner: *maybe_text}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/results/{id}/pdf:
    get: {summary: "The proof as a PDF, with the photos that have come by now. Unfinished work has none", x-roles: *readers,
          parameters: [*flow, *id], responses: *download}
  /api/v1/flows/{flow}/results/{id}/photos/{sha256}:
    get: {summary: One of its photos, x-roles: *readers, parameters: [*flow, *id, *sha256], responses: *download}
  /api/v1/flows/{flow}/results/{id}/settle:
    post: {summary: "End a conflict: apply the driver's outcome, or keep the job as it is", x-roles: *operators,
           parameters: [*flow, *id], responses: *done,
           requestBody: {content: {application/json: {schema: {properties: {apply: *bool}}}}}}

  /api/v1/flows/{flow}/ocean:
    get:
      summary: How the figures stand
      x-roles: *readers
      parameters: [*flow]
      responses:
        "200": {description: Counts, content: {application/json: {schema: {properties: {
          as_of: *time, current: {<<: *bool, description: False while new facts wait to be counted}, loaded: *int,
          otts: {description: OTTs by standing, additionalProperties: *int},
          short_and_over: {<<: *int, description: "Those of `otts.over` that the filter `short` lists too"},
          exceptions: {description: Moves by code, additionalProperties: *int}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/ocean/otts:
    get:
      summary: OTTs with their lines, latest first. `from` and `to` are load dates
      x-roles: *readers
      parameters: [*flow, {name: standing, in: query, schema: &standing {
                     enum: [unplanned, no-call, over, short, as-planned, nothing-loaded]}},
                   {<<: *of_flow, name: id, description: Its start}, &vessel {<<: *of_flow, name: vessel},
                   &from {<<: *of_flow, name: from}, &to {<<: *of_flow, name: to}, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {$ref: "#/components/schemas/Ott"}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/ocean/otts/{ott}:
    get:
      summary: An OTT, and what else became of the boxes that its lines might have had
      x-roles: *readers
      parameters: [*flow, &ott {<<: *name, name: ott}]
      responses:
        "200": {description: The OTT, content: {application/json: {schema: {$ref: "#/components/schemas/Ott"}}}}
        default: *refusal
  /api/v1/flows/{flow}/ocean/otts/{ott}/legs:
    get:
      summary: The legs that count on it and are not sealed, by load time
      x-roles: *readers
      parameters: [*flow, *ott, &equipment {<<: *of_flow, name: type}, *after, *limit]
      responses: &legs
        "200": {description: Legs, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {$ref: "#/components/schemas/Leg"}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/ocean/otts/{ott}/history:
    get:
      summary: Its changes, newest first. They outlast it
      x-roles: *readers
      parameters: [*flow, *ott, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {properties: {id: *int, time: *time, words: *text}}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/ocean/containers/{name}:
    get:
      summary: A container's legs and exceptions, and its moves that are left out, latest first
      x-roles: *readers
      parameters: [*flow, *name]
      responses:
        "200": {description: Legs, content: {application/json: {schema: {properties: {
          items: {items: {$ref: "#/components/schemas/Leg"}},
          left_out: {items: {properties: {
            move: {enum: [load, discharge]}, time: *time,
            date: &move_date {<<: *maybe_text, description: "The local date, for a move that gave no time"},
            site: *text, vessel: *maybe_text, file: *text, line: *int, why: *text,
            owner: &ocean_owner {<<: *maybe_text, description: The partner whose it is; null for ours or nobody's},
            reason: {enum: [
              cargo, cancelled, replaced, retracted, repeat, unknown-reference, nothing-to-cancel, not-due, sealed,
              older-than-seal, not-yours]}}}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/ocean/deltas/{name}:
    get:
      summary: The legs and exceptions of a delta that came as input
      x-roles: *readers
      parameters: [*flow, *name]
      responses: *legs
  /api/v1/flows/{flow}/ocean/exceptions:
    get:
      summary: Exceptions in groups of one code, vessel, site and day, latest first
      x-roles: *readers
      parameters: [*flow, {<<: *of_flow, name: code}, *vessel, *from, *to, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {$ref: "#/components/schemas/ExceptionGroup"}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/ocean/exceptions/{name}:
    get:
      summary: The legs of a group's moves
      x-roles: *readers
      parameters: [*flow, *name, *equipment, *after, *limit]
      responses: *legs
  /api/v1/flows/{flow}/ocean/vessels/{name}/calls:
    get:
      summary: A vessel's calls, or those planned within 30 days of the time `around`
      x-roles: *readers
      parameters: [*flow, *name, {<<: *of_flow, name: around}]
      responses:
        "200": {description: Calls, content: {application/json: {schema: {properties: {
          items: {items: &port_call {$ref: "#/components/schemas/PortCall"}}}}}}}
        default: *refusal
  /api/v1/flows/{flow}/ocean/sheets/{name}:
    get:
      summary: "`otts`, `legs`, `baseline` or `exceptions`, as CSV: see ocean.md"
      x-roles: *readers
      parameters: [*flow, *name]
      responses: *download
  /api/v1/flows/{flow}/ocean/pins:
    get:
      summary: Every pin that has not been taken out or replaced, latest load first
      x-roles: *readers
      parameters: [*flow, *after, *limit]
      responses:
        "200": {description: A page, content: {application/json: {schema: {properties: {
          next: *maybe_text, items: {items: {properties: {
            container: *maybe_text, delta: *maybe_text, load_time: {<<: *text, description: As the pin has it},
            end: &leg_end {enum: [origin, destination]}, call: *text,
            state: {enum: [applied, waiting, bad-pin, no-leg, sealed]},
            leg: {<<: *time, description: "Its leg's `origin.time`"}, file: *text, line: *int}}}}}}}}
        default: *refusal
    post:
      summary: Pin one end of a leg to a call of its vessel. It becomes an arrival, and shows after the next run
      x-roles: *operators
      parameters: [*flow]
      requestBody: {content: {application/json: {schema: {required: [load_time, end, call], properties: {
        container: *text, delta: {<<: *text, description: In place of `container`},
        load_time: {<<: *text, description: "The leg's `origin.time`; or, to take one out, the pin's own"}, end: *leg_end,
        call: {<<: *text, description: Empty takes the pin out}}}}}}
      responses: *done
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    session: {type: apiKey, in: cookie, name: crossdock}
  schemas:
    Refusal: {required: [error], properties: {error: *text, problems: &problems {
      items: {$ref: "#/components/schemas/Problem"}}}}
    Problem:
      properties: {severity: {enum: [error, warning]}, code: *text, file: *text, line: *int, field: *text,
                   value: *text, message: *text,
                   partner_message: {<<: *text, description: "For us: what its partner reads, if that differs"}}
    Me:
      properties:
        name: *text
        role: *role
        partner: *whose
        limited: {<<: *bool, description: To some flows. Such an admin cannot manage users or tokens}
        flows: {items: {properties: {name: *text, kind: *text}}}
        version: *text
        public_url: *maybe_text
    Party:
      properties: {name: *text, role: *role, partner: *whose, created: *time, disabled: *bool,
                   flows: {<<: *texts, description: "Empty for all; but a partner then has none"},
                   follows_configuration: {<<: *bool, description: Its flows are those where its partner has a side}}
    Overview:
      properties:
        now: *time
        flows: {items: {$ref: "#/components/schemas/Flow"}}
        alerts: {description: "Up to 50 open ones, those of endpoints first",
                 items: {$ref: "#/components/schemas/Alert"}}
        open_alerts: *capped
        groups: {description: The 10 largest, items: {$ref: "#/components/schemas/Group"}}
    Flow:
      properties:
        name: *text
        kind: *text
        configured: {<<: *bool, description: False for one that has left the configuration with work unfinished}
        paused: *bool
        needs_sequence: *bool
        last_arrival: *time
        oldest_waiting: {<<: *time, description: When the first waiting message arrived}
        messages: {properties: {waiting: *capped, held: *capped, hospital: *capped}}
        deliveries: {properties: {waiting: *capped, hospital: *capped}}
        partners: {<<: *texts, description: Those that have a side in it}
        endpoints: {items: {$ref: "#/components/schemas/Endpoint"}}
        traffic:
          description: The last 24 hours, oldest first. Messages are `handled` or `refused`
          items: {properties: {hour: *time, handled: *int, refused: *int, delivered: *int}}
    Endpoint:
      properties: {id: {type: [integer, "null"], description: Null for another flow},
                   role: {enum: [from, to, report_to]}, url: *text, configured: *bool, paused: *bool,
                   partner: *whose,
                   receivers: {<<: *maybe_text, description: "A destination's `mail_to`, or its user on a file server"},
                   last_poll: *time, last_success: *time, error: *maybe_text, failing_since: *time, retry_at: *time,
                   too_old: {<<: *int, description: The mails that are left because of `since`}}
    Alert:
      properties:
        id: *int
        flow: {<<: *text, description: Empty for the hub's own}
        kind: {<<: *text, description: "Such as endpoint, overdue, hospital or disk"}
        about: {<<: *text, description: "Which one of its kind: for a conflict the result's id, and for a lock the job's"}
        text: *text
        raised: *time
        ended: *time
    Group:
      properties:
        flow: *text
        code: *text
        partner: {<<: *maybe_text, description: "If all of its cases are one partner's, that one"}
        detail: {<<: *text, description: "The value for an unknown-* code, the sender for not-yours, and else the field"}
        title: {<<: *text, description: Such as "unknown airport XYZ"}
        count: *int
        since: *time
        cause: {<<: *text, description: The oldest case's}
        table: {<<: *maybe_text, description: The code table that lacks `detail`}
        overridable: {description: A retry of the group leaves these cases. A retry by id applies one anyway, type: boolean}
    Case:
      description: A list leaves out `problems` and what follows.
      properties:
        id: *int
        type: {enum: [message, delivery]}
        partner: {<<: *whose, description: "Who sent a message, or whose destination refused a delivery"}
        flow: *text
        state: *text
        key: *text
        code: *maybe_text
        detail: *maybe_text
        cause: *maybe_text
        file: *text
        since: *time
        overridable: {description: A retry by id applies it anyway, type: boolean}
        held: {<<: *int, description: How many wait behind it}
        problems: *problems
        history: {items: {properties: {time: *time, who: *text, action: *text}}}
        body: {<<: *text, description: The first 16 KB}
        body_size: *int
        original: {<<: *text, description: "The same before any edit, if there was one"}
        original_size: *int
    Record:
      description: "`start` and `length` count characters of `text`, and `record` and `cell` count from 0."
      properties:
        version: *int
        size: *int
        encoding: *text
        obstacle: {<<: *maybe_text, description: "Why there is no `text`, and the body must be uploaded"}
        text: *maybe_text
        records: {description: Empty unless the flow's layout reads it, items: {properties: {line: *int, type: *text,
          cells: {items: {properties: {name: *text, value: *text, start: *int, length: *int, required: *bool,
                                       width: *int, values: *texts}}}}}}
        problems: {items: {allOf: [{$ref: "#/components/schemas/Problem"}], properties: {
          at: {properties: {line: *int, start: *int, length: *int, record: *int, cell: *int}}}}}
    Master:
      properties: {master: *text, state: {enum: [blocked, waiting, ready, cancelled]}, summary: *text, changed: *time,
                   pending: {<<: *bool, description: Its counts and totals are from before its last change},
                   houses: {description: "By state, and `refused` for the hospital's", additionalProperties: *int},
                   origin: *maybe_text, destination: *maybe_text, flight: *maybe_text, pieces: *int,
                   weight: *maybe_text, unit: *maybe_text,
                   routes: {<<: *texts, description: "Those that its houses give, such as FRAJFK, if they differ"},
                   route_chosen: *bool, waits_for: {<<: *maybe_text, description: What its FHLs wait for},
                   rejection: {description: The FNAs that name no house, properties: {time: *time, reasons: *texts}},
                   cases: {description: "Up to 50, and not in a list", items: {$ref: "#/components/schemas/Case"}}}
    House:
      properties:
        {house: *text, owner: {<<: *maybe_text, description: "The partner whose it is, or null for ours"},
         state: {enum: [incomplete, stopped, held, waiting, undelivered, sent, accepted, rejected, stored, cancelled]},
         received: *time, message: *int, lacks: *texts, remark: *text, tracking_ids: *texts, goods: *maybe_text,
         pieces: *maybe_text, weight: *maybe_text, unit: *maybe_text, shipper: *maybe_text, consignee: *maybe_text,
         fhl: &fhl {properties: {name: *text, queued: *time, text: *text, delivery: {properties: {
           state: {enum: [delivered, waiting, refused, discarded, unsent]}, id: *int, to: *text, cause: *maybe_text}}}},
         reply: &air_reply {properties: {rejected: *bool, time: *time, text: *text, partner: *maybe_text}},
         no_receiver: {<<: *bool, description: No side takes its FHL},
         receivers: {description: "Each partner's last FHL of it, and its reply; not in a list",
                     items: {properties: {partner: *text, role: {enum: [receiver, copy, former]}, fhl: *fhl,
                                          reply: *air_reply}}},
         amended: {<<: *bool, description: A file has changed it since it was cancelled},
         reused: {<<: *bool, description: Another master had its number first},
         also_on: {<<: *texts, description: "The other masters of such alerts; not in a list"},
         earlier_fhls: {description: "The latest 20, each as far as its HBS line; not in a list",
                        items: {allOf: [*fhl], properties: {reply: *air_reply}}}}
    Trip:
      properties: {key: *text, schedule: *text, trip_id: *text, owning_depot: *text, depart: *text, deleted: *bool,
                   owner: {<<: *maybe_text, description: The partner whose it is},
                   orders: *int, left_out: *int, record: {$ref: "#/components/schemas/ControlRecord"}}
    ControlRecord:
      properties: {id: *int, key: *text, schedule: *maybe_text, trip_id: *maybe_text, status: *record_status,
                   created: *time, cause: *maybe_text, file: *maybe_text, queued: *time,
                   delivery: {type: [integer, "null"], description: The file's first}, delivery_state: *maybe_text,
                   file_state: {enum: [delivered, waiting, refused, discarded, null], description: The worst of all endpoints},
                   trip_failed: {description: "A FAILURE is the trip's own, and not its file's or a side's", type: boolean}}
    Arrival:
      properties:
        id: *int
        flow: *text
        partner: *whose
        name: *text
        source: *text
        received: *time
        size: *int
        removed: {description: Retention has taken its bytes and some of its messages, type: boolean}
        origin:
          properties:
            sender: {enum: [source, partner, operator, driver, flow]}
            partner: *maybe_text
            actor: {<<: *maybe_text, description: The user or token that sent it}
            format: {enum: [file, text, json, edit, act], description: As far as the way in tells}
            own_time: {<<: *time, description: "When it was modified or mailed, and at most when it came"}
            cause: {type: [integer, "null"], description: The message of another flow that made it}
            replay_of: {type: [integer, "null"], description: The arrival that first brought it}
        counts: {description: Its messages by state. A list counts up to 1000 of each, additionalProperties: *int}
    Message:
      properties:
        id: *int
        arrival: *int
        partner: *whose
        file: *text
        key: *text
        state: *message_state
        note: *maybe_text
        changed: *time
        edited: *bool
        problems: *problems
        deliveries: &deliveries {description: In a timeline, items: {$ref: "#/components/schemas/Delivery"}}
        handovers: {description: "In a timeline: the arrivals of other flows that it caused",
                    items: {properties: {arrival: *int, flow: *text, name: *text}}}
    Delivery:
      properties: {id: *int, name: *text, to: *text, state: *delivery_state, attempts: *int, changed: *time,
                   partner: {<<: *whose, description: Whose destination it goes to},
                   note: {<<: *maybe_text, description: Why it waits or was refused}}
    Finding:
      properties:
        partial: *bool
        more: {<<: *bool, description: There were more matches than the page holds}
        next: *maybe_text
        subjects: {description: "How each thing stands, in sentences",
                   items: {properties: {flow: *text, key: *text, summary: *text, owner: *maybe_text}}}
        arrivals:
          description: Oldest first, without `counts`
          items:
            allOf: [{$ref: "#/components/schemas/Arrival"}]
            properties: {messages: {items: {$ref: "#/components/schemas/Message"}}, reports: *deliveries}
    Preview:
      properties:
        counts: {description: Messages by state, additionalProperties: *int}
        messages: {description: Up to 50 in each state, items: {$ref: "#/components/schemas/Message"}}
        output_count: *int
        outputs: {description: "The first 20, each cut at 16 KB",
                  items: {properties: {name: *text, to: *text, partner: *whose, body: *text, body_size: *int}}}
        report: *text
    LoadInDetail:
      properties:
        id: *text
        version: {<<: *text, description: The stamp of the office's last change}
        load: {type: object, description: "As a PUT takes it, with each job's status, and `owner` where that is a partner"}
        owner: {<<: *maybe_text, description: The partner whose it is}
        locks: {items: {properties: {job: *text, holder: *text, since: *time}}}
        phone_has_latest: *bool
        last_contact: {<<: *time, description: To within two minutes}
        results: *results
        new_attempts: {<<: *texts, description: The jobs that are being tried again}
        cases: {description: What the hospital has of it,
                items: {properties: {id: *int, job: *maybe_text, code: *maybe_text, cause: *maybe_text}}}
        unknown_driver: {<<: *bool, description: No user or token of that name drives for the flow}
        past: {<<: *bool, description: "The load has left this day, which keeps its ended jobs"}
    Result:
      properties: {id: *int, load: *text, job: *text, driver: *text, outcome: {enum: [C, X, U]}, received: *time,
                   attempt: *int, goods: {enum: [whole, short, refused, null]},
                   owner: {<<: *maybe_text, description: The partner whose job it is},
                   stands: {<<: *bool, description: The job has its status from this result},
                   conflict: {<<: *maybe_text, description: Why the office must look at it}, settled: *maybe_text}
    Ott:
      description: A list leaves out `call`, `elsewhere` and `unmatched`.
      properties:
        id: *text
        standing: *standing
        short_and_over: {<<: *bool, description: "It has a line of each. Its standing is `over`, and both filters list it"}
        auto: *bool
        mismatched: *bool
        owner: *ocean_owner
        operator: *maybe_text
        vessel: *text
        origin_call: *maybe_text
        call: *port_call
        origin_site: *text
        destination_site: *maybe_text
        time: {<<: *time, description: "Its local load date, as that date's start in UTC"}
        lines: {items: {properties: {
          equipment_type: *text, suggested: &figure {type: [integer, "null"]}, approved: *figure, loaded: *int,
          discharged: *int, sealed: {<<: *int, description: Of those loaded},
          elsewhere: {description: "Other lines of this visit, operator and type. `surplus` is beyond their own plan",
                      items: {properties: {ott: *text, destination_site: *maybe_text, loaded: *int, surplus: *int}}},
          unmatched: {description: Groups with boxes that might belong here,
                      items: &exception_group {$ref: "#/components/schemas/ExceptionGroup"}}}}}
    ExceptionGroup:
      properties: {id: *text, code: *text, end: *leg_end, vessel: *text, site: *text, time: *time, message: *text,
                   moves: *int, units: {<<: *int, description: "In `unmatched`: boxes of the line's operator and type"}}
    Leg:
      properties:
        container: *maybe_text
        delta: *maybe_text
        units: {<<: *int, description: More than 1 only for a delta}
        operator: *maybe_text
        equipment_type: *text
        vessel: *text
        ott: {<<: *maybe_text, description: Null in a group's list}
        origin: &move {type: [object, "null"], properties: {
          time: *time, date: *move_date, site: *text, voyage: *maybe_text, file: *maybe_text, line: *int, call: *port_call,
          rule: {enum: [site, pool, omitted-site, omitted-pool, pinned, null]}, runner_up: *port_call, owner: *ocean_owner,
          hours_late: {<<: *int, description: "The vessel's estimated delay, which shifts stays with no actual times"}}}
        destination: *move
        exceptions: {description: Empty in an OTT's list, items: *exception_group}
    PortCall:
      type: [object, "null"]
      properties: {id: *text, site: *text, arrival: *time, departure: *time, actual_arrival: *time,
                   actual_departure: *time, arrival_voyage: *maybe_text, departure_voyage: *maybe_text, omitted: *bool,
                   owner: *ocean_owner}
