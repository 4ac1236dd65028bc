"""Each mistake that the compiler can see gets its own plain message, before any other error."""

import os
import re
import subprocess
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "reflection/include"
PRELUDE = """
#include <byname/reflection.hpp>
#include <byname/reflection/async.hpp>
using namespace byname;
using boost::asio::awaitable;
struct Thing {};
struct Other { void run(); };
struct Stray { int x; };
namespace elsewhere { BOOST_DESCRIBE_STRUCT(Stray, (), (x)) }
template <std::size_t> using Int = int;
template <std::size_t... I> auto wide(std::index_sequence<I...>) -> void (*)(Int<I>...);
template <class F> F* a = nullptr;
"""


def function(signature, *extras):
    return 'Functions().def("f", ' + ", ".join([f"a<{signature}>", *extras]) + ")"


CASES = [
    (function("void(Other)"), "this type is not supported"),
    (function("void(Stray)"), "in the type's own namespace"),
    (function("long double()"), "this type is not supported"),
    (function("int*()"), "this type is not supported"),
    (function("void(int, int)", 'arg("x")'), "give one arg(...) for each parameter"),
    (function("void(Context&)", 'arg("x")'), "Context, Sink, Source and Writer take no arg"),
    (function("void(int&)", 'arg("x")'), "must be marked byname::out"),
    (function("void(int*)"), "must be marked byname::out"),
    (function("void(int)", 'out("x")'), "out and inout mark a non-const reference or a pointer"),
    (function("void(long&)", 'out("x") = 1'), "an out parameter cannot have a default"),
    (function("void(int)", 'arg("x") = 1.5'), "this default cannot be converted"),
    (function("void(char)", 'arg("x") = "text"'), "this default cannot be converted"),
    (function("void()", "42"), "def takes args, a doc string"),
    (function("void(Sink<int>)"), "Sink and Source need a method that returns"),
    (function("awaitable<void>(Writer<int>&)"), "Writer<T> blocks"),
    (function("int(Writer<int>&)"), "cannot also return a value"),
    (function("void(Writer<int>&, Writer<int>&)"), "at most one stream in each direction"),
    (function("awaitable<void>(Source<int>, int)"), "takes no other arguments"),
    ('Functions().def("f", wide(std::make_index_sequence<65>()))', "at most 64 parameters"),
    ('Functions().def("f", [](auto) {})', "a generic lambda has none"),
    ('Class<Thing>().def("f", [](int) {})', "first parameter must be a reference to the object"),
    ('Class<Thing>().def("f", &Other::run)', "belongs to neither the class nor a public base"),
    ("Class<Thing>().inherit(Class<Other>())", "inherit needs a public base's Class"),
    ("Class<Thing>::described()", "described() needs BOOST_DESCRIBE_CLASS"),
]


@pytest.fixture(scope="module")
def first_errors():
    """Compiles every case at once. Gives each case's first error, by its index."""
    source = PRELUDE + "".join(
        f'#line 1 "case_{index}"\nvoid use_{index}() {{ {code}; }}\n'
        for index, (code, _) in enumerate(CASES))
    compiler = os.environ.get("CXX", "c++")
    limit = ["-ferror-limit=0"] if "clang" in compiler else []
    output = subprocess.run(
        [compiler, "-std=c++20", "-fsyntax-only", "-w", "-ftemplate-backtrace-limit=0", *limit,
         f"-I{INCLUDE}", "-xc++", "-"],
        input=source, text=True, capture_output=True, env={**os.environ, "LC_ALL": "C"}).stderr
    # GCC names the case before an error, and Clang after it.
    events = re.findall(r"^case_(\d+):|error: (.*)", output, re.MULTILINE)
    errors, case = {}, None
    for index, error in reversed(events) if limit else events:
        if index:
            case = int(index)
        elif limit or case not in errors:
            errors[case] = error
    return errors


@pytest.mark.parametrize("index", range(len(CASES)), ids=[code for code, _ in CASES])
def test_the_first_error_explains_the_mistake(first_errors, index):
    assert "byname: " in first_errors[index]
    assert CASES[index][1] in first_errors[index]
