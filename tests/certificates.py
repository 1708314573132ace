"""Certificates for the servers that tests start."""
import ssl
import subprocess


class Certificate:
    """A self-signed one. A server takes `cert` and `key`; a client that is to trust it takes `cert`."""

    def __init__(self, folder, name="server", subject="IP:127.0.0.1"):
        self.cert, self.key = folder / f"{name}.pem", folder / f"{name}.key"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-keyout", self.key, "-out", self.cert, "-subj", f"/CN={name}",
                        "-addext", f"subjectAltName={subject}"], check=True, capture_output=True)

    def server_context(self, client=None):
        """With `client`, the server demands that certificate."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if client:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(client.cert)
        context.load_cert_chain(self.cert, self.key)
        return context
