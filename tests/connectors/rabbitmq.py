"""A real RabbitMQ, with an epmd of its own, all on loopback."""
import os
import signal
import socket
import subprocess
from contextlib import closing

from servers import free_port, wait_for, wait_to_listen

PASSWORD = "se:cret"
VHOST = "freight"

SETTINGS = """
listeners.tcp = none
stomp.listeners.tcp.1 = 127.0.0.1:{port}
load_definitions = {folder}/definitions.json
"""

DEFINITIONS = """{"vhosts": [{"name": "/"}, {"name": "%s"}],
  "users": [{"name": "hub", "password": "%s", "tags": ""}],
  "permissions": [{"user": "hub", "vhost": "/", "configure": ".*", "write": ".*", "read": ".*"},
                  {"user": "hub", "vhost": "%s", "configure": ".*", "write": ".*", "read": ".*"}]}
""" % (VHOST, PASSWORD, VHOST)


class Client:
    """Just enough STOMP to publish and to read."""

    def __init__(self, port, vhost):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.stream = self.socket.makefile("rb")
        self.say("CONNECT", {"accept-version": "1.0", "host": vhost, "login": "hub", "passcode": PASSWORD})
        self.hear("CONNECTED")

    def close(self):
        self.stream.close()
        self.socket.close()

    def say(self, command, headers, body=b""):
        lines = "".join(f"{name}:{value}\n" for name, value in {**headers, "content-length": len(body)}.items())
        self.socket.sendall(f"{command}\n{lines}\n".encode() + body + b"\0")

    def hear(self, expected):
        while (command := self.stream.readline()) == b"\n":
            pass
        headers = dict(line.decode()[:-1].split(":", 1) for line in iter(self.stream.readline, b"\n"))
        body = self.stream.read(int(headers.get("content-length", 0)) + 1)[:-1]
        assert command.decode().strip() == expected, (headers, body)
        return headers, body


class RabbitMQ:
    def __init__(self, folder):
        self.port, self.names, epmd_port, log = free_port(), 0, free_port(), folder / "log"
        (folder / "rabbitmq.conf").write_text(SETTINGS.format(port=self.port, folder=folder))
        (folder / "definitions.json").write_text(DEFINITIONS)
        (folder / "plugins").write_text("[rabbitmq_stomp].")
        settings = {"NODENAME": "crossdock@localhost", "DIST_PORT": free_port(), "LOGS": "-", "LOG_BASE": folder,
                    "CONFIG_FILE": folder / "rabbitmq.conf", "CONF_ENV_FILE": folder / "none",
                    "ADVANCED_CONFIG_FILE": folder / "none.config", "ENABLED_PLUGINS_FILE": folder / "plugins",
                    "MNESIA_BASE": folder / "data"}
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", "ERL_EPMD_PORT": str(epmd_port),
               "ERL_EPMD_ADDRESS": "127.0.0.1",
               "ERL_FLAGS": "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none -start_epmd false "
                            "-kernel inet_dist_use_interface {127,0,0,1}",
               **{f"RABBITMQ_{name}": str(value) for name, value in settings.items()}}
        self.processes = []
        try:
            # The script in /usr/sbin would change to the system's own account and folders.
            for program, port in [("epmd", epmd_port), ("/usr/lib/rabbitmq/bin/rabbitmq-server", self.port)]:
                with log.open("ab") as output:
                    self.processes.append(subprocess.Popen([program], cwd=folder, env=env, stdin=subprocess.DEVNULL,
                                                           stdout=output, stderr=output, start_new_session=True))
                wait_to_listen(self.processes[-1], port, log)
            # It listens a moment before it knows its users.
            wait_for(lambda: "Server startup complete" in log.read_text(), "RabbitMQ to start")
        except BaseException:
            self.close()
            raise

    def close(self):
        for process in reversed(self.processes):
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def new_name(self):
        self.names += 1
        return f"test{self.names}"

    def publish(self, vhost, destination, body, headers):
        with closing(Client(self.port, vhost)) as client:
            client.say("SEND", {"destination": destination, "persistent": "true", "receipt": "1", **headers}, body)
            client.hear("RECEIPT")

    def drain(self, vhost, queue):
        """Takes a queue's messages, as (headers, body). One of its own marks their end."""
        self.publish(vhost, queue, b"", {"last": "yes"})
        with closing(Client(self.port, vhost)) as client:
            client.say("SUBSCRIBE", {"destination": queue})
            messages = []
            while "last" not in (message := client.hear("MESSAGE"))[0]:
                messages.append(message)
            client.say("DISCONNECT", {"receipt": "1"})
            client.hear("RECEIPT")
        return messages
