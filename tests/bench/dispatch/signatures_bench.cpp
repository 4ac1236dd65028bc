// Methods of several signatures, each called directly and through kept handles.

#include <benchmark/benchmark.h>

#include <boost/describe.hpp>
#include <byname/dispatch.hpp>

// The direct call is a real one too, about which the compiler assumes nothing.
#ifdef __clang__
#define OPAQUE [[gnu::noinline]]
#else
#define OPAQUE [[gnu::noipa]]
#endif

namespace {

using byname::Value;

struct Label {
  std::string text;
  std::int64_t size = 0;
  bool operator==(const Label&) const = default;
};
BOOST_DESCRIBE_STRUCT(Label, (), (text, size))

struct Shapes {
  OPAQUE std::string by_reference(const std::string& text, int n) const {
    return text.substr(0, n);
  }
  OPAQUE std::string by_value(std::string text, int n) const { return std::move(text.erase(n)); }
  OPAQUE Label structure(const std::string& text, int n) const { return {text, n}; }
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): that is the case being measured
  OPAQUE const std::string& reference(const std::string& text, int /*n*/) const { return text; }
  OPAQUE byname::Result<int> result(const std::string& text, int n) const { return text[n]; }
  OPAQUE int output(const std::string& text, int& n) const { return text[n = 4]; }
  OPAQUE int context(const std::string& text, int n) const { return text[n]; }
  OPAQUE int with_context(const std::string& text, byname::Context& /*unused*/, int n) const {
    return text[n];
  }
};

template <class T>
T&& unwrapped(T&& value) {
  return std::forward<T>(value);
}
int unwrapped(byname::Result<int> value) { return *value; }

template <auto method, class R>
void time_directly(benchmark::State& state) {
  const Shapes shapes;
  const std::string text = "short text";
  int n = 4;
  R answer{};
  for ([[maybe_unused]] auto iteration : state) {
    answer = unwrapped((shapes.*method)(text, n));
    benchmark::DoNotOptimize(&answer);
  }
}

template <auto method, class R>
void time_handle(benchmark::State& state, const byname::Handle& handle) {
  const std::string text = "short text";
  int n = 4;
  R answer{};
  for ([[maybe_unused]] auto iteration : state) {
    handle.call({Value::of(text), Value::of(n)}, Value::of(answer)).check();
    benchmark::DoNotOptimize(&answer);
  }
  if (answer != unwrapped((Shapes().*method)(text, n))) state.SkipWithError("a wrong answer");
}

/// `direct` stands in for a method that only byname can call.
template <auto method, class R, auto direct = method, class... Args>
void add_benchmarks(byname::Registry& registry, const std::string& name, const Args&... args) {
  registry.expose("bench." + name, std::make_shared<Shapes>(),
                  byname::Class<Shapes>()
                      .def("concurrent", method, args..., byname::concurrent)
                      .def("in_turn", method, args...));
  benchmark::RegisterBenchmark((name + "/direct").c_str(), &time_directly<direct, R>);
  for (const char* way : {"concurrent", "in_turn"}) {
    benchmark::RegisterBenchmark((name + "/" + way).c_str(), &time_handle<direct, R>,
                                 registry.resolve("bench." + name + "." + way));
  }
}

}  // namespace

int main(int argc, char** argv) {
  byname::Registry registry;
  add_benchmarks<&Shapes::by_reference, std::string>(registry, "by_reference");
  add_benchmarks<&Shapes::by_value, std::string>(registry, "by_value");
  add_benchmarks<&Shapes::structure, Label>(registry, "structure");
  add_benchmarks<&Shapes::reference, std::string>(registry, "reference");
  add_benchmarks<&Shapes::result, int>(registry, "result");
  add_benchmarks<&Shapes::output, int>(registry, "output", byname::arg("text"), byname::inout("n"));
  add_benchmarks<&Shapes::with_context, int, &Shapes::context>(registry, "context");
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();
}
