"""Reflection beside RTTR, and the time to compile a class beside protoc's output."""

import itertools
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT, micro, report

TYPES = {"bool": "bool", "int32": "std::int32_t", "int64": "std::int64_t", "double": "double",
         "string": "std::string", "repeated int64": "std::vector<std::int64_t>",
         "repeated string": "std::vector<std::string>", "Item": "Item"}
# Fifty different signatures, each a result and one to three parameters.
SIGNATURES = [(result, [first, second, "int64"][:1 + index % 3]) for index, (first, second, result)
              in enumerate(list(itertools.product(TYPES, repeat=3))[::9][:50])]


def byname_source():
    declared, defined = "", ""
    for index, (result, parameters) in enumerate(SIGNATURES):
        types = ", ".join(f"const {TYPES[name]}&" for name in parameters)
        args = ", ".join(f'byname::arg("p{i}")' for i in range(len(parameters)))
        declared += f"  {TYPES[result]} m{index}({types});\n"
        defined += f'\n      .def("m{index}", &Wide::m{index}, {args})'
    return f"""#include <byname/byname.hpp>
struct Item {{ std::string sku; std::int64_t count = 0; }};
BOOST_DESCRIBE_STRUCT(Item, (), (sku, count))
struct Wide {{\n{declared}}};
void expose(byname::Registry& registry) {{
  registry.expose("Wide", std::make_shared<Wide>(), byname::Class<Wide>(){defined});
}}
"""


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


def compile_seconds(folder, source):
    includes = [f"-I{path}" for top in ("server", "proto", "dispatch", "reflection")
                for path in (ROOT / top).rglob("include")]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["c++", "-std=c++20", "-O2", "-DNDEBUG", *includes, "-c", source], cwd=folder,
                   check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare_compiling():
    assert len({(result, *parameters) for result, parameters in SIGNATURES}) == 50
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "exposed.cpp").write_text(byname_source())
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
