"""Work whose rows last only while it is under way, or need a server. Each scene is named after its table."""
import imaplib
from contextlib import closing, contextmanager

from connectors.mail_servers import PASSWORD, Dovecot
from servers import server_folder
from support import EXAMPLES

FROM = "from: {url: in, settle: 0s, after: delete}"


def example(path):
    return (EXAMPLES / path).read_bytes()


def drafts(hub):
    hub.configure(f"work: {{kind: relay, {FROM}, to: out}}")
    hub.drop("in/long.csv", "order 2\n" * 400_000)


def reports(hub):
    hub.configure(f"work: {{kind: air, quiet: 0s, {FROM}, to: out/fhl, report_to: out/reports}}")
    hub.drop("in/manifest.txt", example("air/manifest.txt"))


def pace(hub):
    hub.configure(f"work: {{kind: route, facilities: {{10: 1}}, {FROM}, to: 'out/{{topic}}'}}", top="alerts: {to: out}")
    hub.drop("in/broken.xml", "<RibMessages>")


def bundle_keys(hub):
    hub.configure(f"work: {{kind: route, facilities: {{10: 1, 20: 2, 30: 1, 40: 2}}, {FROM}, to: 'out/{{topic}}'}}")
    hub.drop("in/1-create.xml", example("route/in/1-create.xml"))


def trip_entries(hub):
    hub.configure(f"work: {{kind: trips, depot: EXELBAWT, customers: customers.csv, {FROM}, to: out}}")
    hub.drop("customers.csv", example("trips/customers.csv"))
    hub.drop("in/trips.csv", example("trips/trips-1.csv"))


KILLED = [drafts, reports, pace, bundle_keys, trip_entries]


@contextmanager
def mailbox(hub, *names):
    """Has the hub take from a new server, which has a mail for each name. A name's mail is always the same."""
    with (server_folder() as folder, closing(Dovecot(folder)) as server,
          imaplib.IMAP4("127.0.0.1", server.port) as client):
        client.login("hub@example.com", PASSWORD)
        for name in names:
            mail = (f"Message-ID: <{name}@example.com>\r\nDate: Mon, 4 May 2026 09:00:00 +0000\r\n"
                    f"Content-Disposition: attachment; filename={name}\r\n\r\n{name}")
            assert client.append("INBOX", None, '"04-May-2026 09:00:00 +0000"', mail.encode())[0] == "OK"
        hub.drop("password", PASSWORD)
        hub.configure(f"work: {{kind: relay, to: out, from: {{url: 'imap://127.0.0.1:{server.port}/INBOX', "
                      "user: hub@example.com, password_file: password, starttls: false}}")
        yield
