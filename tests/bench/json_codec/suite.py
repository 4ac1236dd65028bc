"""The JSON codec beside libprotobuf's JSON conversion, to and from the same plain structs."""

from harness import micro, report

TITLES = {
    "add": "two int64",
    "scalars": "8 scalars",
    "text": "1 KiB of text",
    "order": "a nested order",
    "items": "1,000 structs",
    "counts": "a 10,000-entry map",
    "doubles": "100,000 doubles",
    "bytes": "1 MiB of bytes",
}

times = micro("json_codec_bench")
for name, title in TITLES.items():
    for direction in ("decode", "encode"):
        ours, peer = (times[f"{side}/{name}/{direction}"] for side in ("byname", "peer"))
        scale, unit = (1000, "µs") if peer > 5000 else (1, "ns")
        report(f"JSON: {direction} {title}", ours / scale, peer / scale, unit, at_most=1 / 5)
