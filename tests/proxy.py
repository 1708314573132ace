"""A TCP proxy on loopback, which makes a server seem down, hung or cut off."""
import socket
import struct
import threading
from contextlib import suppress

from servers import free_port


def spawn(work, *args):
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread


def shut(sock, how=socket.SHUT_RDWR):
    with suppress(OSError):
        sock.shutdown(how)


class Proxy:
    """Passes connections to `port` on to `target`. `connections` counts them, and `cuts` those that it cut."""

    def __init__(self, target):
        self.target, self.port = target, free_port()
        self.connections = self.cuts = 0
        self.hung, self.limit, self.listener, self.sockets = False, None, None, set()
        self.mend()

    def down(self):
        """Refuses connections, and ends those that there are."""
        if self.listener:
            shut(self.listener)
            self.acceptor.join()
            self.listener.close()
        self.listener = None
        self.drop()

    close = down

    def drop(self):
        """Ends the connections that there are, as a server does with idle ones."""
        for sock in list(self.sockets):
            shut(sock)

    def hang(self):
        """Takes connections and bytes, and passes nothing on."""
        self.hung = True

    def cut_after(self, n_bytes):
        """Cuts every connection that carries more than this in one direction."""
        self.limit = n_bytes

    def mend(self):
        if self.hung:
            self.drop()
        self.hung, self.limit = False, None
        if not self.listener:
            self.listener = socket.create_server(("127.0.0.1", self.port), backlog=128)
            self.acceptor = spawn(self.accept, self.listener)

    def edit(self, data, from_server):
        """For a subclass that must change what passes."""
        return data

    def accept(self, listener):
        with suppress(OSError):
            while True:
                client = listener.accept()[0]
                self.connections += 1
                self.sockets.add(client)
                spawn(self.join, client, self.target, self.edit)

    def join(self, client, target, edit):
        with client, suppress(OSError), socket.create_connection(("127.0.0.1", target)) as server:
            self.sockets |= {client, server}
            for sock in (client, server):
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            answers = spawn(self.carry, server, client, lambda data: edit(data, True))
            self.carry(client, server, lambda data: edit(data, False))
            answers.join()
            self.sockets -= {client, server}

    def carry(self, source, sink, edit):
        carried = 0
        with suppress(OSError):
            while data := source.recv(1 << 16):
                carried += len(data)
                if self.limit is not None and carried > self.limit:
                    self.cuts += 1
                    # Without a reset, a peer that is still sending would wait for room for ever.
                    source.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                    shut(source, socket.SHUT_RD)
                    return shut(sink)
                if not self.hung:
                    sink.sendall(edit(data))
        shut(sink, socket.SHUT_WR)
