# The service's hub. `systemctl reload crossdock` checks and loads a change.
# /usr/share/doc/crossdock/docs/configuration.md has its keys.
# `crossdock init /tmp/example` writes a configuration that shows every kind of flow.

store: /var/lib/crossdock/crossdock.db
listen: 127.0.0.1:8080

flows:
  manifests:
    kind: air
    from: /var/lib/crossdock/in/air
    to: /var/lib/crossdock/out/fhl
    report_to: /var/lib/crossdock/out/reports
