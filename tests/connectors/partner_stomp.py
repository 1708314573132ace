"""ActiveMQ's queues and topics."""
from activemq import PASSWORD, ActiveMQ, Message
from partners import NETWORK, Partner


class Queue(Partner):
    name = "stomps-queue"
    cases = NETWORK | {"crowd"}
    server_type = ActiveMQ
    crowd = 3000
    scheme, transport, kind = "stomps", "stomp+ssl", "queue"
    subscription = {}

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        name = server.new_name()
        self.jms = f"{self.kind}://{name}"
        self.url = f"{self.scheme}://127.0.0.1:{self.through_proxy(server.ports[self.transport])}/{self.kind}/{name}"
        hub.drop("password", PASSWORD)

    def endpoint(self):
        return {"url": self.url, "user": "hub", "password_file": "password", "ca_file": self.server.certificate.cert,
                **({"settle": "0s"} if self.role == "from" else {})}

    def offer(self, name, data):
        self.offer_all({name: data})

    def offer_all(self, items):
        self.server.publish(self.jms, *(Message(data, {"filename": name}) for name, data in items.items()))

    def unacknowledged(self):
        return self.server.ask("pending", self.jms, **self.subscription)

    def received(self):
        return [(got.properties["filename"], got.body.encode() if isinstance(got.body, str) else got.body)
                for got in self.server.read(self.jms)]


class Topic(Queue):
    """It takes over a subscription that a JMS client made."""

    name = "stomp-topic"
    roles = ("from",)
    cases = {"dropped", "crowd", "kill"}
    scheme, transport, kind = "stomp", "stomp", "topic"

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.subscription = {"client": server.new_name(), "name": "work: orders"}
        server.ask("subscribe", self.jms, **self.subscription)

    def endpoint(self):
        return {**super().endpoint(), "client_id": self.subscription["client"],
                "subscription": self.subscription["name"]}


PARTNERS = [Queue, Topic]
