// Prints the nanoseconds of in-process calls through `reflect` and through `def`, a line for each
// kind of call. suite.py compiles it, since it needs C++26.

#include <algorithm>
#include <byname/dispatch.hpp>
#include <byname/reflect.hpp>
#include <iostream>

using byname::arg, byname::Value;

struct Work {
  std::int64_t add(std::int64_t a, std::int64_t b) { return a + b; }
  /// A string that may be moved from goes through a frame and a thunk, as every call from the
  /// network does.
  std::int64_t restock(std::string&& sku, std::int64_t count = 1) {
    return std::ssize(sku) * count;
  }
};

double nanoseconds(const byname::Handle& method, std::initializer_list<Value> arguments) {
  constexpr int calls = 100'000;
  std::int64_t result = 0;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) method.call(arguments, Value::of(result)).check();
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
  return taken.count() / calls;
}

int main() {
  byname::Registry registry;
  registry.expose("reflected", std::make_shared<Work>(), byname::reflect<Work>());
  registry.expose("defined", std::make_shared<Work>(),
                  byname::Class<Work>()
                      .def("add", &Work::add, arg("a"), arg("b"))
                      .def("restock", &Work::restock, arg("sku"), arg("count") = 1));
  const auto compare = [&](const std::string& name, std::initializer_list<Value> arguments) {
    double reflected = 1e9;
    double defined = 1e9;
    for (int round = 0; round < 25; ++round) {
      reflected =
          std::min(reflected, nanoseconds(registry.resolve("reflected." + name), arguments));
      defined = std::min(defined, nanoseconds(registry.resolve("defined." + name), arguments));
    }
    std::cout << reflected << ' ' << defined << '\n';
  };
  std::int64_t number = 2;
  std::string sku = "bolt";
  compare("add", {Value::of(number), Value::of(number)});
  compare("restock", {Value::of(sku), Value::of(number)});
  compare("restock", {Value::of(sku)});
}
