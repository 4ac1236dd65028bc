"""Throwaway authorities and certificates, made by the openssl command."""

import ssl
import subprocess


class Certificate:
    """Writes NAME.pem and NAME.key. With no issuer it is a root."""

    def __init__(self, folder, name, issuer=None, subject=None, other_names=None, authority=False):
        self.path, self.key = folder / f"{name}.pem", folder / f"{name}.key"
        command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                   "ec_paramgen_curve:P-256", "-nodes", "-days", "2", "-utf8", "-subj",
                   subject or f"/CN={name}", "-out", self.path, "-keyout", self.key]
        if issuer:
            command += ["-CA", issuer.path, "-CAkey", issuer.key,
                        "-addext", f"basicConstraints=CA:{'TRUE' if authority else 'FALSE'}"]
        if other_names:
            command += ["-addext", f"subjectAltName={other_names}"]
        subprocess.run(command, check=True, capture_output=True)

    def issue(self, name, **options):
        return Certificate(self.path.parent, name, self, **options)

    def issue_for_loopback(self, name="server"):
        return self.issue(name, other_names="DNS:localhost,IP:127.0.0.1")

    def flags(self):
        return ["--tls-cert", self.path, "--tls-key", self.key]

    def trusting_context(self, identity=None, protocols=("h2",)):
        """For a client that trusts this authority."""
        context = ssl.create_default_context(cafile=self.path)
        context.set_alpn_protocols(protocols)
        if identity:
            context.load_cert_chain(identity.path, identity.key)
        return context
