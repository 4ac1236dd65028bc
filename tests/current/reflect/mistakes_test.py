"""What `reflect` cannot serve is one compile error, which names it."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from compile_errors import INCLUDE
from pages import block

PREFIX = Path(os.environ["BYNAME_CONDA_PREFIX"])
CASES = {
    "void f(void* data);": "f(void*) cannot be served: void* cannot travel",
    "std::mutex& f();": "f() cannot be served: std::mutex cannot travel",
    "std::mutex f;": "f cannot be served: std::mutex cannot travel",
    "void f(int);": "f(int) cannot be served: a parameter has no name",
    "void f(int& n);": "f(int&) cannot be served: a non-const reference",
    "void f(int a); void f(double b);": "f(double) cannot be served: another method has its name",
    "template <class T> void f(T a);": "f(T) cannot be served: it is a template",
    "void f() &&;": "cannot be served: it is variadic, volatile or only for temporaries",
    "[[=byname::number(1)]] void f();": "f() cannot be served: it has an annotation",
    'std::string_view f(const std::string& s = "");': "could outlive a default argument",
    "struct Bits { int n : 3; }; Bits f();": "Bits::n cannot be served: a bit-field",
    "struct Text : std::string {}; Text f();": "Text cannot travel",
    "void g();": "cannot be served: it has no public member called f",
}


def errors(source, *flags):
    output = subprocess.run(
        [PREFIX / "bin/g++", *flags, "-fsyntax-only", f"-I{INCLUDE}", "-xc++", "-"], input=source,
        text=True, capture_output=True, env={**os.environ, "LC_ALL": "C"}).stderr
    return re.findall(r"error: (.*)", output)


@pytest.fixture(scope="module")
def reported():
    source = "#include <byname/reflect.hpp>\n#include <mutex>\n" + "".join(
        f'struct Case{index:02} {{ {members} }};\n'
        f'auto use{index} = byname::reflect<Case{index:02}, byname::only("f")>();\n'
        for index, members in enumerate(CASES))
    found = errors(source, "-std=c++26", "-freflection")
    assert len(found) == len(CASES), found
    return found


@pytest.mark.parametrize("index, members", enumerate(CASES))
def test_the_error_names_the_member_and_the_cause(reported, index, members):
    [error] = (each for each in reported if f"Case{index:02}" in each)
    assert error.startswith("static assertion failed: byname: ")
    assert CASES[members] in error


def test_the_manual_shows_such_an_error(reported):
    [error] = (each for each in reported if "Case01" in each)
    shown = block("reflect", "unserved").text.removesuffix("...\n")
    assert f"error: {error}".replace("Case01::f", "Inventory::lock").startswith(shown)


def test_an_objects_override_cannot_be_stricter_than_the_way_through_its_base():
    found = errors("""#include <byname/reflect.hpp>
        struct [[=byname::object]] Base {
          virtual void f(); virtual void g(); [[=byname::role("a")]] virtual void h();
        };
        struct [[=byname::object]] Derived : Base {
          [[=byname::hidden]] void f() override;
          [[=byname::role("a")]] void g() override;
          [[=byname::role("a")]] void h() override;
        };
        auto use = &byname::Describe<Derived>::describe;""", "-std=c++26", "-freflection")
    assert [re.search(r"Derived::(.).*also reach it through Base", each)[1]
            for each in found] == ["f", "g"]


def test_without_reflection_the_header_gives_one_clear_error():
    [error] = errors("#include <byname/reflect.hpp>\n", "-std=c++20")
    assert "needs C++26 reflection: GCC 16" in error
