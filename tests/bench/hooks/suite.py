"""What hooks add to a call, with no socket in the way."""

import os
import secrets
import tempfile
from pathlib import Path

from harness import micro, report
from token_issuer import ISSUER, TokenIssuer

with tempfile.TemporaryDirectory() as scratch:
    issuer = TokenIssuer(Path(scratch))
    token, tokens = secrets.token_hex(24), Path(scratch) / "tokens"
    tokens.write_text(f"ann {token} writer")
    jwt = issuer.token()
    os.environ.update(BENCH_TOKEN_FILE=str(tokens), BENCH_TOKEN=token, BENCH_ISSUER=ISSUER,
                      BENCH_PUBLIC_KEY=issuer.public_key.read_text(), BENCH_JWT=jwt)
    nanos = {name.removesuffix("/real_time"): each for name, each in micro("hooks_bench").items()}

report("a call with no hook set", nanos["no_hook"], nanos["empty_interceptor"], "ns",
       note="beside one with an empty interceptor; the grpc suite has the cost over a socket")
report("what an empty interceptor adds", nanos["empty_interceptor"] - nanos["no_hook"], 20, "ns",
       at_most=1, note="beside the limit")
report("a call with a JWT that was shown before", nanos["known_jwt"], nanos["file_token"], "ns",
       at_most=1.2, note=f"{len(jwt)} characters, beside a file's token of {len(token)}")
