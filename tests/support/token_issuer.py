"""Signs JSON Web Tokens with RS256, as an identity provider does."""

import base64
import json
import subprocess
import time

ISSUER = "https://id.example.com"


def url_safe(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def openssl(*words, data=None):
    return subprocess.run(["openssl", *map(str, words)], input=data, capture_output=True,
                          check=True).stdout


class TokenIssuer:
    def __init__(self, folder):
        self._key, self.public_key = folder / "issuer.key", folder / "issuer.pem"
        openssl("genrsa", "-out", self._key, 2048)
        openssl("rsa", "-in", self._key, "-pubout", "-out", self.public_key)

    def sign(self, text):
        return openssl("dgst", "-sha256", "-sign", self._key, data=text.encode())

    def token(self, algorithm="RS256", sign=None, **changes):
        """A writer's token for the notes example. A claim that is changed to None is left out."""
        claims = {"iss": ISSUER, "aud": "notes", "sub": "ann", "roles": ["writer"],
                  "exp": int(time.time()) + 3600, **changes}
        parts = [{"alg": algorithm, "typ": "JWT"},
                 {name: value for name, value in claims.items() if value is not None}]
        text = ".".join(url_safe(json.dumps(part).encode()) for part in parts)
        return f"{text}.{url_safe((sign or self.sign)(text))}"
