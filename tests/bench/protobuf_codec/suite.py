"""The protobuf codec beside generated code and its conversion to the same plain structs."""

from harness import micro, report

# The last value says whether the work is more than a copy, and so has a target.
WORKLOADS = [
    ("add", "two int64", True),
    ("scalars", "8 scalars", True),
    ("text", "1 KiB of text", True),
    ("order", "a nested order", True),
    ("items", "1,000 structs", True),
    ("counts", "a 10,000-entry map", True),
    ("doubles", "100,000 doubles", False),
]
WAYS = {"fresh": "a new message", "reused": "a reused message", "arena": "an arena"}

times = micro("protobuf_codec_bench")
for name, title, has_target in WORKLOADS:
    for direction in ("decode", "encode"):
        peer, way = min((times[f"{name}/{direction}/{way}"], way) for way in WAYS)
        scale, unit = (1000, "µs") if peer > 5000 else (1, "ns")
        report(f"{direction.capitalize()} {title}", times[f"{name}/{direction}/byname"] / scale,
               peer / scale, unit, at_most=0.5 if has_target else None,
               note=f"the peer is quickest with {WAYS[way]}")
