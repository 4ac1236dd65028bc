// byname doing capnp_peer's jobs with objects and callbacks, with default threading.

#include <byname/byname.hpp>

namespace {

struct Number {
  std::int64_t value = 0;

  std::int64_t plus(std::int64_t addend) const { return value + addend; }
  Number copy() const { return *this; }
};

struct Work {
  std::int64_t add(std::int64_t a, std::int64_t b) const { return a + b; }
  Number make(std::int64_t value) const { return {value}; }
  std::vector<Number> make_many(int count) const { return std::vector<Number>(count); }
  std::int64_t apply(std::int64_t value,
                     const std::function<std::int64_t(std::int64_t)>& function) const {
    return function(value);
  }
};

}  // namespace

template <>
struct byname::Describe<Number> {
  static void describe(Object<Number>& type) {
    type.name("bench.Number");
    type.def("plus", &Number::plus, arg("addend")).def("copy", &Number::copy);
  }
};

int main(int argc, char** argv) {
  using byname::arg;
  byname::Registry registry;
  registry.expose("bench.Work", std::make_shared<Work>(),
                  byname::Class<Work>()
                      .def("add", &Work::add, arg("a"), arg("b"))
                      .def("make", &Work::make, arg("value"))
                      .def("make_many", &Work::make_many, arg("count"))
                      .def("apply", &Work::apply, arg("value"), arg("function")));
  return byname::serve(registry, argc, argv);
}
