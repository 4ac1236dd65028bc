"""The floor for large payloads, where the kernel's copying is all the work.

socket_echo.py serve ADDRESS SIZE   reads SIZE bytes and writes them back, for ever
socket_echo.py load ADDRESS SIZE    does the reverse for a second, and prints how often
"""

import socket
import sys
import time

role, (host, port), space = sys.argv[1], sys.argv[2].split(":"), bytearray(int(sys.argv[3]))

if role == "serve":
    listener = socket.create_server((host, int(port)))
    while True:
        with listener.accept()[0] as peer:
            while peer.recv_into(space, 0, socket.MSG_WAITALL):
                peer.sendall(space)

with socket.create_connection((host, int(port))) as peer:
    echoes, end = 0, time.monotonic() + 1
    while time.monotonic() < end:
        peer.sendall(space)
        assert peer.recv_into(space, 0, socket.MSG_WAITALL) == len(space)
        echoes += 1
print(echoes)
