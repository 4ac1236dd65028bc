"""Importing this makes the modules that protoc wrote importable."""

import os

from server_process import BUILD

os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
import byname  # noqa: E402
import grpc  # noqa: E402

# They lie in the packages that their .proto files name, which grpcio and the client have taken.
for package in (grpc, byname):
    package.__path__.append(str(BUILD / "tests/support" / package.__name__))
