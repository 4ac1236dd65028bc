"""Reflection beside RTTR, and the time to compile a class beside protoc's output."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import micro, report
from wide_class import SIGNATURES, compile_seconds, source_with_def


def proto_source():
    messages, methods = "", ""
    for index, (result, parameters) in enumerate(SIGNATURES):
        fields = " ".join(f"{name} p{i} = {i + 1};" for i, name in enumerate(parameters))
        messages += f"message Request{index} {{ {fields} }}\n"
        if result != "Item":
            messages += f"message Reply{index} {{ {result} result = 1; }}\n"
        reply = "Item" if result == "Item" else f"Reply{index}"
        methods += f"  rpc m{index}(Request{index}) returns ({reply});\n"
    return f"""syntax = "proto3";
message Item {{ string sku = 1; int64 count = 2; }}
{messages}service Wide {{\n{methods}}}
"""


def compare_compiling():
    assert len({(result, *parameters) for result, parameters in SIGNATURES}) == 50
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "exposed.cpp").write_text(source_with_def())
        Path(folder, "wide.proto").write_text(proto_source())
        subprocess.run(["protoc", "--cpp_out=.", "--grpc_out=.", "wide.proto",
                        f"--plugin=protoc-gen-grpc={shutil.which('grpc_cpp_plugin')}"],
                       cwd=folder, check=True)
        ours, messages, stubs = (compile_seconds(folder, source) for source in
                                 ["exposed.cpp", "wide.pb.cc", "wide.grpc.pb.cc"])
    report("Compile 50 methods", ours, messages + stubs, "s", at_most=1,
           note=f"protoc's messages take {messages:.1f} s and its stubs {stubs:.1f} s")


times = micro("reflection_bench")
for name in ["index", "name"]:
    report(f"Field by {name}", times[f"byname_{name}"] / 8, times[f"rttr_{name}"] / 8, "ns",
           at_most=1 / 4, note="RTTR; a struct of 8 fields")
report("Trim a 120-field struct", times["byname_trim"], times["rttr_trim"], "ns", at_most=1 / 4,
       note=f"RTTR; both include {times['tabs_alone']:.0f} ns of the strings' own work")
compare_compiling()
