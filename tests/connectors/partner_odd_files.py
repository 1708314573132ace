"""FTP and SFTP servers with the quirks of other products. For FTP a proxy gives them to ProFTPD."""
import re

from file_servers import OddOpenSsh, OldOpenSsh
from partner_files import Ftp, Sftp


class OddFtp(Ftp):
    cases = {"plain"}

    def __init__(self, server, hub, role):
        super().__init__(server, hub, role)
        self.command = b""
        edit = self.proxy.edit
        self.proxy.edit = lambda data, from_server: edit(self.rewrite(data, from_server), from_server)

    def rewrite(self, data, from_server):
        if from_server:
            return self.answer(data)
        self.command = data
        return self.ask(data)

    def ask(self, command):
        return command

    def answer(self, reply):
        return reply


class ListOnlyFtp(OddFtp):
    """It has LIST and no other way to ask about files, and answers 550 to the listing of an empty folder."""
    name = "list-only-ftp"
    roles = ("from",)
    cases = {"plain", "names"}

    def ask(self, command):
        if command.startswith(b"LIST") and not self.visible():
            return b"CWD /nothing-there\r\n"
        return re.sub(rb"^(MLSD|MLST|NLST|SIZE|MDTM)", b"XXXX", command)


class ApacheFtp(OddFtp):
    """As Apache FtpServer: 501 for a missing file, no rename over a file, and 553 for any rename that fails."""
    name = "apache-ftp"
    cases = {"plain", "taken"}

    def ask(self, command):
        if command.startswith(b"RNTO") and (self.server.home / command[5:-2].decode()).exists():
            return b"RNTO /nothing-there/a\r\n"
        return command

    def answer(self, reply):
        refusal = {b"MLST": b"501 Not a valid pathname.\r\n", b"RNTO": b"553 Cannot rename file.\r\n"}
        return refusal.get(self.command[:4], reply) if reply.startswith(b"550") else reply


class ReadOnceFtp(OddFtp):
    name = "read-once-ftp"
    roles = ("from",)

    def answer(self, reply):
        if self.command.startswith(b"RETR") and b"226 " in reply:
            (self.server.home / self.command[5:-2].decode()).unlink()
        return reply


class NoDotFilesFtp(OddFtp):
    name = "no-dot-files-ftp"
    roles = ("to",)
    cases = {"plain", "taken"}

    def ask(self, command):
        return b"STOR /nothing-there/a\r\n" if re.match(rb"STOR .*/\.", command) else command

    def answer(self, reply):
        return b"553 File name not allowed.\r\n" if b"nothing-there" in reply else reply

    def endpoint(self):
        return {**super().endpoint(), "temp_suffix": ".part"}


class WriteOnlyFtp(OddFtp):
    """It has no command that asks about a file, or renames one."""
    name = "write-only-ftp"
    roles = ("to",)

    def ask(self, command):
        return re.sub(rb"^(MLST|SIZE|MDTM|RNFR)", b"XXXX", command)

    def endpoint(self):
        return {**super().endpoint(), "upload": "direct", "exists": "replace"}


class OddSftp(Sftp):
    server_type = OddOpenSsh
    cases = {"plain"}


class ReadOnceSftp(OddSftp):
    name = quirk = "read-once-sftp"
    roles = ("from",)


class NoTypeSftp(OddSftp):
    name = quirk = "no-type-sftp"


class AzureSftp(OddSftp):
    """Its quirk shows only on PostgreSQL, and so in no case of the contract."""
    name = quirk = "azure-sftp"


class DropBoxSftp(OddSftp):
    name = quirk = "drop-box-sftp"
    roles = ("to",)

    def visible(self):
        return list(self.folder.glob("passed-on/*"))

    def endpoint(self):
        return {**super().endpoint(), "upload": "direct", "exists": "replace"}


class OldSftp(Sftp):
    name = "old-sftp"
    server_type = OldOpenSsh
    roles = ("to",)
    cases = {"plain"}

    def endpoint(self):
        return {**super().endpoint(), "old_algorithms": True}


PARTNERS = [ListOnlyFtp, ApacheFtp, ReadOnceFtp, NoDotFilesFtp, WriteOnlyFtp, ReadOnceSftp, NoTypeSftp, DropBoxSftp,
            OldSftp]
