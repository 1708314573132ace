"""The queues and topics of ActiveMQ and RabbitMQ."""
import uuid

import rabbitmq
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


class RabbitQueue(Partner):
    """It is slow to start, so one test in test_brokers.py has all of its cases."""

    name = "rabbitmq-queue"
    server_type = rabbitmq.RabbitMQ
    kind, vhost = "queue", None

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.path, self.collected = f"/{self.kind}/{server.new_name()}", []
        hub.drop("password", rabbitmq.PASSWORD)

    def endpoint(self):
        return {"url": f"stomp://127.0.0.1:{self.server.port}{self.path}", "user": "hub", "password_file": "password",
                **({"vhost": self.vhost} if self.vhost else {}), **({"settle": "0s"} if self.role == "from" else {})}

    def publish(self, data, headers):
        self.server.publish(self.vhost or "/", self.path, data, headers)

    def offer(self, name, data):
        self.publish(data, {"filename": name, "amqp-message-id": uuid.uuid4()})

    def received(self):
        self.collected += [(headers["filename"], body) for headers, body in self.server.drain("/", self.path)]
        return self.collected


class RabbitTopic(RabbitQueue):
    name = "rabbitmq-topic"
    kind, vhost = "topic", rabbitmq.VHOST


PARTNERS = [Queue, Topic]
