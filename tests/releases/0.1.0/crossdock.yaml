# The hub whose stores are kept. The tests add its `store`.
listen: 127.0.0.1:0
log: text
retention: 36500d
flows:
  manifests:
    kind: air
    quiet: 0s
    incomplete_after: 0s
    fhl_version: 4
    required_parties: [IF, EF, SH, CO]
    from: {url: in/air, settle: 0s, poll: 50ms, after: move}
    to: out/fhl
    report_to: out/reports
  work-orders:
    kind: route
    rules: woin
    facilities: {10: 1, 20: 2, 30: 1, 40: 2}
    schema_url: http://rib.example.com/payload/xsd
    from: {url: in/rib, settle: 0s, poll: 50ms, pattern: "*.xml", after: delete}
    to: out/{topic}
  unison:
    kind: trips
    depot: EXELBAWT
    customers: examples/trips/customers.csv
    zone: Europe/London
    interval: 50ms
    loads_to: pod
    to: out/trips
  pod:
    kind: epod
    site: DEPOT1
    company: Example Haulage
    reasons: [Nobody in, Refused]
    old_lock: 36500d
    to: out/proofs
  empties:
    kind: ocean
    cargo: empty
    as_of: 2026-05-10
    quiet: 0s
    seal_after: 36500d
    to: out/ocean
  orders:
    kind: relay
    key: flow
    from: {url: in/orders, settle: 0s, poll: 50ms, after: keep}
    to: [out/warehouse, {url: out/archive, exists: replace}]
