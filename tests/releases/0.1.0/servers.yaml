# A hub with every kind of server. It is checked, and connects to none.
store: crossdock.db
listen: 127.0.0.1:8080
public_url: https://hub.example.com
log: json
alerts:
  to: {url: "smtp://mail.example.com", mail_from: hub@example.com, mail_to: [ops@example.com]}
flows:
  manifests:
    kind: air
    layout: examples/air/houses.yaml
    encoding: windows-1252
    decimal: comma
    max_file: 64MB
    expect: {after: "02:00", by: "07:00", days: [mon, tue], zone: Europe/London, except: [2027-01-01]}
    from:
      - {url: "sftp://files.example.com/out", user: hub, password_file: secret, known_hosts: secret, marker: .ok}
      - {url: "ftpes://files.example.com/out", user: hub, password_file: secret, after: keep, timeout: 10s}
      - {url: "imaps://mail.example.com/INBOX", user: hub, password_file: secret, senders: [ops@example.com]}
      - {url: "https://files.example.com/manifest.csv", token_file: secret}
    to:
      - {url: "https://gateway.example.com/fhl", token_file: secret, connections: 4, headers: {X-Station: FRA}}
      - {url: "ftps://files.example.com/in", user: hub, password_file: secret, temp_dir: /tmp, exists: replace}
    report_to: {url: "smtps://mail.example.com", mail_from: hub@example.com, mail_to: [ops@example.com]}
  work-orders:
    kind: route
    facilities: {10: 1}
    expect: {every: 2h}
    from: {url: "stomp://broker.example.com/topic/etWOIn", client_id: hub, subscription: work-orders}
    to: {url: "stomps://broker.example.com/topic/{topic}", user: hub, password_file: secret}
