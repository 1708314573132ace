"""Folders on ProFTPD and OpenSSH."""
import re
import socket
import tempfile
from pathlib import Path
from urllib.parse import quote

from file_servers import PASSWORD, USER, OpenSsh, ProFtpd, ssh_key
from partners import FILES, NETWORK, FilePartner
from proxy import Proxy, spawn


class FtpProxy(Proxy):
    """Has the data connections of plain FTP pass through it too."""

    def edit(self, data, from_server):
        return re.sub(rb"(?<=\(\|\|\|)\d+", self.divert, data) if from_server else data

    def divert(self, port):
        listener = socket.create_server(("127.0.0.1", 0))

        def serve():
            with listener:
                client = listener.accept()[0]
            self.join(client, int(port[0]), super(FtpProxy, self).edit)
        answer = b"%d" % listener.getsockname()[1]
        spawn(serve)
        return answer


class Remote(FilePartner):
    cases = NETWORK | FILES
    quirk = ""  # It stands in the folder's name, where a server can read it.

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.folder = Path(tempfile.mkdtemp(prefix=f"a földer {self.quirk}", dir=server.home))
        hub.drop("password", PASSWORD)

    def offer_crowd(self, names):
        """The proxy would be the slowest part, and a move takes three round trips where a deletion takes one."""
        super().offer_crowd(names)
        self.port = self.proxy.target
        self.configure(after="delete")

    def path(self):
        return quote(str(self.folder.relative_to(self.server.home)))


class Ftp(Remote):
    name = scheme = host = "ftp"
    server_type = ProFtpd
    cases = Remote.cases - {"untrusted"}
    proxy_type = FtpProxy

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.port = self.through_proxy(server.ports[self.host], self.proxy_type)

    def endpoint(self):
        return {"url": f"{self.scheme}://127.0.0.1:{self.port}/{self.path()}", "user": USER,
                "password_file": "password", **self.settling}


class OldFtp(Ftp):
    """It has neither MLSD nor MLST."""
    name = host = "old-ftp"
    cases = {"plain", "names", "cut", "unfinished", "taken"}


class Ftpes(Ftp):
    name = scheme = host = "ftpes"
    cases = {"plain", "untrusted", "dropped"}
    proxy_type = Proxy

    def endpoint(self):
        return {**super().endpoint(), "ca_file": self.server.certificate.cert}


class Ftps(Ftpes):
    name = scheme = host = "ftps"
    cases = {"names", "untrusted"}


class Sftp(Remote):
    name = "sftp"
    server_type = OpenSsh

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.port = self.through_proxy(self.target())
        hub.drop("known_hosts", f"[127.0.0.1]:{self.port},[127.0.0.1]:{self.target()} {server.host_key}")

    def target(self):
        return self.server.port

    def sign_in(self):
        return {"user": self.server.user, "key_file": self.server.key}

    def endpoint(self):
        return {"url": f"sftp://127.0.0.1:{self.port}/~/{self.path()}", "known_hosts": "known_hosts",
                **self.sign_in(), **self.settling}

    def wrong_password(self):
        ssh_key(self.hub.folder / "wrong")
        return {"key_file": "wrong"}

    def untrusted(self):
        self.hub.drop("other_hosts", f"[127.0.0.1]:{self.port} {ssh_key(self.hub.folder / 'other')}")
        return {"known_hosts": "other_hosts"}


class PasswordSftp(Sftp):
    """OpenSSH takes passwords only for the system's accounts."""
    name = "proftpd-sftp"
    server_type = ProFtpd
    cases = {"password", "taken"}
    wrong_password = Remote.wrong_password

    def target(self):
        return self.server.ports["sftp"]

    def sign_in(self):
        return {"user": USER, "password_file": "password"}


PARTNERS = [Ftp, OldFtp, Ftpes, Ftps, Sftp, PasswordSftp]
