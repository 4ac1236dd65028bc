"""Importing this makes the modules that protoc wrote importable."""

import os
import sys

from server_process import BUILD

os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
import grpc  # noqa: E402

# Those for gRPC's own .proto files lie in the package `grpc`, as grpcio's do.
sys.path.append(str(BUILD / "tests/grpc"))
grpc.__path__.append(str(BUILD / "tests/grpc/grpc"))
