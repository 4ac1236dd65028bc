"""Requests with any body and headers, over either version of HTTP."""

import http.client
import json
import os
import subprocess
from dataclasses import dataclass

from server_process import BUILD, PATIENCE
from wire import Wire


@dataclass
class Response:
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Web:
    """Headers are keywords, with an underscore for each dash. One that is None is left out."""

    def __init__(self, address, http2=False):
        self.address, self.http2 = address, http2

    def start(self, path, body, method="POST", **headers):
        """Gives a function that waits for the response, and one that hangs up."""
        headers = {key.replace("_", "-"): value for key, value in headers.items()
                   if value is not None}
        if self.http2 and method == "POST":
            wire = Wire(self.address)
            stream = wire.post(path, *headers.items()).send(body, end=True)

            def over_http2():
                with wire.socket:
                    status = int(stream.wait().headers[":status"])
                return Response(status, stream.headers, bytes(stream.received))
            return over_http2, wire.socket.close

        connection = http.client.HTTPConnection(self.address, timeout=PATIENCE)
        connection.request(method, path, body, headers)

        def over_http1():
            with connection.getresponse() as answer:
                response = Response(answer.status, dict(answer.headers), answer.read())
            connection.close()
            return response
        return over_http1, connection.close

    def post(self, *request, **headers):
        return self.start(*request, **headers)[0]()


def run_node(script, **environment):
    """Runs a test that uses npm's packages, which `./dev test` installs."""
    environment = {**os.environ, "BYNAME_BUILD": str(BUILD), "no_proxy": "127.0.0.1", **environment}
    done = subprocess.run(["node", script], env=environment, capture_output=True, text=True,
                          timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
