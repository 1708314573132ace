"""A real ActiveMQ, and Java's own view of its messages. Jms.java is the other half."""
import base64
import json
import subprocess
from collections import namedtuple
from pathlib import Path

from certificates import Certificate

PASSWORD = "se:cret"
LIBRARIES = "/usr/share/activemq/lib/*"

# The body of a text message is a str, of a bytes message bytes, of a map a dict, and of an object a list.
Message = namedtuple("Message", "body properties persistent", defaults=({}, True))


class ActiveMQ:
    """Its queues and topics are named as in JMS: queue://NAME and topic://NAME."""

    def __init__(self, folder):
        self.certificate, self.log, self.names = Certificate(folder), folder / "log", 0
        subprocess.run(["openssl", "pkcs12", "-export", "-in", self.certificate.cert, "-inkey", self.certificate.key,
                        "-out", folder / "keys.p12", "-passout", "pass:keys", "-iter", "1"], check=True)
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                ["java", "-cp", LIBRARIES, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m",
                 "-Dfile.encoding=UTF-8", "-Djavax.net.ssl.keyStore=keys.p12", "-Djavax.net.ssl.keyStorePassword=keys",
                 Path(__file__).with_name("Jms.java")],
                cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, encoding="utf-8")
        self.ports = self.answer()

    def close(self):
        self.process.kill()
        self.process.communicate()

    def answer(self):
        line = self.process.stdout.readline()
        assert line, self.log.read_text()
        return json.loads(line)

    def ask(self, do, to="none", **details):
        print(json.dumps({"do": do, "to": to, **details}), file=self.process.stdin, flush=True)
        return self.answer()

    def new_name(self):
        self.names += 1
        return f"test{self.names}"

    def publish(self, to, *messages):
        def body(data):
            kind = {str: "text", bytes: "bytes", dict: "map", list: "object"}[type(data)]
            return {kind: base64.b64encode(data).decode() if kind == "bytes" else data}
        self.ask("publish", to, messages=[{**body(each.body), "properties": each.properties} for each in messages])

    def read(self, source):
        return [Message(got["text"] if "text" in got else base64.b64decode(got["bytes"]), got["properties"],
                        got["persistent"]) for got in self.ask("read", source)]
