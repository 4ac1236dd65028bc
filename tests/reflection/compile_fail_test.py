"""Each mistake that the compiler can see gets its own plain message, before any other error."""

import pytest
from compile_errors import COMPILERS, errors_by_case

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
// A type is explained only once, so each case needs its own.
template <int> struct Plain { Plain(int); };
struct Holder { Plain<0> member{0}; };
BOOST_DESCRIBE_STRUCT(Holder, (), (member))
struct Guarded { std::atomic<int> count; };
struct Wrapped {};
template <> struct byname::Convert<Wrapped> { static Plain<1> to_wire(const Wrapped&); };
struct OneWay {};
template <> struct byname::Convert<OneWay> { static int to_wire(const OneWay&); };
template <> struct byname::Convert<Plain<-1>> { static int to_wire(const Plain<-1>&); };
struct Abstract { virtual ~Abstract() = default; virtual void run() = 0; int size; };
BOOST_DESCRIBE_STRUCT(Abstract, (), (size))
struct Fixed { const int id = 0; };
BOOST_DESCRIBE_STRUCT(Fixed, (), (id))
struct Concrete : Abstract { void run() override; };
BOOST_DESCRIBE_STRUCT(Concrete, (Abstract), ())
struct Handle;
enum class Bare { one };
struct Tags : std::vector<std::string> {};
struct Forest : std::vector<Forest> {};
template <> inline constexpr bool byname::is_container<Forest> = true;
template <> inline constexpr bool byname::is_container<Thing> = true;
"""


def function(signature, *extras):
    return 'Functions().def("f", ' + ", ".join([f"a<{signature}>", *extras]) + ")"


CASES = [
    (function("void(Other)"), "this type is not supported"),
    ("TypeData data; Struct<Fixed>(data).subtypes<>()", "needs a virtual destructor"),
    ("TypeData data; Struct<Concrete>(data).subtypes<Abstract>()", "must derive publicly"),
    (function("void(Stray)"), "in the type's own namespace"),
    (function("long double()"), "this type is not supported"),
    (function("int*()"), "this raw pointer, array or reference cannot travel"),
    (function("void(char*)", 'out("x")'), "use a std::string for text"),
    (function("void(void*)"), "this raw pointer, array or reference cannot travel"),
    (function("void(std::tuple<short&>)"), "this raw pointer, array or reference cannot travel"),
    (function("void(Handle*)"), "declared but not defined"),
    (function("void(Holder)"), "this type is not supported"),
    (function("Wrapped()"), "this type is not supported"),
    (function("std::optional<Plain<2>>()"), "this type is not supported"),
    (function("void(std::map<int, std::variant<int, Plain<3>>>)"), "this type is not supported"),
    (function("void(Plain<4>&)"), "this type is not supported"),
    (function("Result<Plain<5>>()"), "this type is not supported"),
    (function("awaitable<Plain<6>>()"), "this type is not supported"),
    (function("void(Writer<Plain<7>>&)"), "this type is not supported"),
    (function("awaitable<void>(Source<Plain<8>>)"), "this type is not supported"),
    ("type_of<std::list<std::pair<int, Plain<9>>>>()", "this type is not supported"),
    ('Class<Guarded>().property("count", &Guarded::count)', "this type is not supported"),
    (function("std::chrono::steady_clock::time_point()"), "this type is not supported"),
    (function("void(std::wstring)"), "this type is not supported"),
    (function("std::unique_ptr<Abstract>()"), "an abstract class cannot travel"),
    (function("std::function<void(int)>()"), "a function cannot travel"),
    (function("void(int (*)(int))"), "a function cannot travel"),
    (function("Bare()"), "this enum is not described"),
    (function("Tags()"), "byname::is_container<T> = true"),
    (function("Forest()"), "this container holds itself"),
    (function("Thing()"), "lacks the interface of a standard container"),
    (function("void(const OneWay&)"), "needs a from_wire"),
    (function("awaitable<void>(Source<OneWay>)"), "needs a from_wire"),
    (function("void(Plain<-1>&)", 'out("x")'), "needs a from_wire"),
    (function("Fixed()"), "this result cannot be assigned"),
    (function("void(const char*)", 'inout("x")'), "out and inout mark a non-const reference"),
    (function("void(const char*)", 'arg("x") = nullptr'), "a string's default cannot be null"),
    (function("void(const double*, int)"), "take an array as a std::span"),
    ("Functions().translate<int>([](int) { return 1; })", "returns a byname::Error"),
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


@pytest.fixture(scope="module", params=COMPILERS)
def errors(request):
    return errors_by_case(request.param, PRELUDE, [code for code, _ in CASES])


@pytest.mark.parametrize("index", range(len(CASES)), ids=[code for code, _ in CASES])
def test_the_first_error_explains_the_mistake(errors, index):
    assert "byname: " in errors[index][0]
    assert CASES[index][1] in errors[index][0]
