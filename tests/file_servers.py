"""ProFTPD and OpenSSH, each serving `home`, a folder of its own, on loopback."""
import getpass
import grp
import os
import subprocess
import sys
from pathlib import Path

from certificates import Certificate
from servers import free_port, wait_to_listen

USER, PASSWORD = "partner", "s3cret word"


def ssh_key(path, kind="ed25519", passphrase="", *options):
    """Makes a key, and gives its public half."""
    subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-f", path, *options], check=True)
    return Path(f"{path}.pub").read_text()


class Daemon:
    def __init__(self, folder):
        self.folder, self.home, self.log = folder, folder / "home", folder / "log"
        self.home.mkdir()

    def start(self, command, port):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        wait_to_listen(self.process, port, self.log)

    def close(self):
        self.process.terminate()
        self.process.wait()


class ProFtpd(Daemon):
    """One port for each of `ports`. It refuses names that end in `.exe`, and obeys `.ftpaccess` files."""

    def __init__(self, folder):
        super().__init__(folder)
        self.certificate = Certificate(folder)
        self.host_key = ssh_key(folder / "host", "ecdsa", "", "-m", "PEM")
        users = folder / "users"
        hashed = subprocess.check_output(["openssl", "passwd", "-1", PASSWORD], text=True).strip()
        users.write_text(f"{USER}:{hashed}:{os.getuid()}:{os.getgid()}::{self.home}:/bin/sh\n")
        users.chmod(0o600)
        tls = f"""TLSEngine on
                  TLSRequired on
                  TLSECCertificateFile {self.certificate.cert}
                  TLSECCertificateKeyFile {self.certificate.key}"""
        sftp = f"SFTPEngine on\nSFTPHostKey {folder}/host\nSFTPAuthMethods"
        hosts = {
            "ftp": "",
            "old-ftp": "FactsAdvertise off\n<Limit MLSD MLST>\nDenyAll\n</Limit>",
            "ftpes": tls,
            "ftps": f"{tls}\nTLSOptions UseImplicitSSL",
            "sftp": f"{sftp} password",
        }
        self.ports = {name: free_port() for name in hosts}
        (folder / "conf").write_text(f"""
            LoadModule mod_tls.c
            LoadModule mod_sftp.c
            User {getpass.getuser()}
            Group {grp.getgrgid(os.getgid()).gr_name}
            Port 0
            DefaultAddress 127.0.0.1
            SocketBindTight on
            UseIPv6 off
            UseReverseDNS off
            PidFile {folder}/pid
            ScoreboardFile off
            DelayTable none
            ControlsEngine off
            <Global>
            AuthOrder mod_auth_file.c
            AuthUserFile {users}
            RootLogin on
            RequireValidShell off
            UseFtpUsers off
            WtmpLog off
            TransferLog none
            DelayEngine off
            AllowOverwrite on
            AllowOverride on
            PathDenyFilter \\.exe$
            </Global>
            """ + "".join(f"<VirtualHost 127.0.0.1>\nPort {self.ports[name]}\n{lines}\n</VirtualHost>\n"
                          for name, lines in hosts.items()))
        self.start(["/usr/sbin/proftpd", "-n", "-c", folder / "conf"], self.ports["ftp"])


class OpenSsh(Daemon):
    """It lets the current user in with `key`, or with any that is added to `authorized`."""

    key_type = ("ed25519",)

    def __init__(self, folder):
        super().__init__(folder)
        self.port, self.user = free_port(), getpass.getuser()
        self.key, self.authorized = folder / "key", folder / "authorized"
        self.host_key = ssh_key(folder / "host", *self.key_type)
        self.authorized.write_text(ssh_key(self.key, *self.key_type))
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        (folder / "conf").write_text(f"""
            ListenAddress 127.0.0.1:{self.port}
            HostKey {folder}/host
            PidFile none
            AuthorizedKeysFile {self.authorized}
            AuthenticationMethods publickey
            StrictModes no
            {self.settings()}
            """)
        self.start(["/usr/sbin/sshd", "-D", "-e", "-f", folder / "conf"], self.port)

    def settings(self):
        return f"Subsystem sftp internal-sftp -d {self.home}"


class OldOpenSsh(OpenSsh):
    """It offers only the algorithms of long ago."""

    key_type = ("rsa", "", "-b", "2048")

    def settings(self):
        return f"""{super().settings()}
                   HostKeyAlgorithms ssh-rsa
                   PubkeyAcceptedAlgorithms ssh-rsa
                   KexAlgorithms diffie-hellman-group14-sha1
                   Ciphers aes128-cbc
                   MACs hmac-sha1"""


class OddOpenSsh(OpenSsh):
    """Its SFTP has the quirks that odd_sftp.py lists."""

    def settings(self):
        return f"Subsystem sftp {sys.executable} -IS {Path(__file__).with_name('odd_sftp.py')} {self.home}"
