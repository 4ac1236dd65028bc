"""A class of fifty methods, and the time that it takes to compile."""

import itertools
import resource
import subprocess

from harness import ROOT

TYPES = {"bool": "bool", "int32": "std::int32_t", "int64": "std::int64_t", "double": "double",
         "string": "std::string", "repeated int64": "std::vector<std::int64_t>",
         "repeated string": "std::vector<std::string>", "Item": "Item"}
# Fifty different signatures, each a result and one to three parameters.
SIGNATURES = [(result, [first, second, "int64"][:1 + index % 3]) for index, (first, second, result)
              in enumerate(list(itertools.product(TYPES, repeat=3))[::9][:50])]
INCLUDES = [f"-I{path}" for top in ("server", "proto", "dispatch", "reflection")
            for path in (ROOT / top).rglob("include")]


def source(preamble, methods):
    declared = ""
    for index, (result, parameters) in enumerate(SIGNATURES):
        named = ", ".join(f"const {TYPES[name]}& p{i}" for i, name in enumerate(parameters))
        declared += f"  {TYPES[result]} m{index}({named});\n"
    return f"""#include <byname/byname.hpp>
struct Item {{ std::string sku; std::int64_t count = 0; }};
{preamble}
struct Wide {{\n{declared}}};
void expose(byname::Registry& registry) {{
  registry.expose("Wide", std::make_shared<Wide>(), {methods});
}}
"""


def source_with_def():
    methods = "byname::Class<Wide>()"
    for index, (_, parameters) in enumerate(SIGNATURES):
        args = ", ".join(f'byname::arg("p{i}")' for i in range(len(parameters)))
        methods += f'\n      .def("m{index}", &Wide::m{index}, {args})'
    return source("BOOST_DESCRIBE_STRUCT(Item, (), (sku, count))", methods)


def source_with_reflect():
    return source("#include <byname/reflect.hpp>", "byname::reflect<Wide>()")


def compile_seconds(folder, file, compiler=("c++", "-std=c++20")):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*compiler, "-O2", "-DNDEBUG", *INCLUDES, "-c", file], cwd=folder, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
