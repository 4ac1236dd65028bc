// What the command's tests call. BYNAME_TEST_RELEASE=2 serves a later, incompatible t.Versioned.

#include <byname/async.hpp>
#include <byname/byname.hpp>
#include <cstdlib>
#include <map>

using boost::asio::awaitable;
using byname::arg;

enum class Colour { red, green, blue };
BOOST_DESCRIBE_ENUM(Colour, red, green, blue)

enum class Rights : unsigned { read = 1, write = 2 };
BOOST_DESCRIBE_ENUM(Rights, read, write)

template <>
struct byname::Describe<Rights> {
  static void describe(Enum<Rights>& type) { type.flags(); }
};

struct Item {
  std::string sku;
  std::int32_t count = 1;
  Colour colour = Colour::red;
  std::vector<Item> parts;
};
BOOST_DESCRIBE_STRUCT(Item, (), (sku, count, colour, parts))

struct Service {
  std::int64_t calls = 0;
};

template <class T>
T echo(Service& /*service*/, T value) {
  return value;
}

std::int64_t subtract(Service& /*service*/, std::int64_t a, std::int64_t b) { return a - b; }

void count(Service& /*service*/, int to, byname::Writer<int>& out) {
  for (int n = 0; n < to && out.write(n);) ++n;
}

awaitable<void> repeat(Service& /*service*/, byname::Source<Item> in, byname::Sink<Item> out) {
  while (const auto item = co_await in.read()) {
    if (item->count < 0) throw byname::Error(byname::Code::out_of_range, "negative");
    co_await out.write(*item);
  }
}

awaitable<int> sum(Service& /*service*/, byname::Source<int> in) {
  int total = 0;
  while (const auto item = co_await in.read()) total += *item;
  co_return total;
}

std::string who(Service& /*service*/, byname::Context& context) {
  return context.caller() != nullptr ? context.caller()->name
                                     : std::string(context.metadata("tenant").value_or(""));
}

void fail(Service& /*service*/, const std::string& text) {
  throw byname::Error(byname::Code::not_found, text);
}

byname::Class<Service> versioned(bool later) {
  byname::Class<Service> methods;
  if (later) {
    methods.def("sub", &subtract, arg("b"), arg("a"))
        .def("renamed", &echo<std::int64_t>, arg("new_name").was("value"))
        .def("retyped", &echo<double>, arg("value"))
        .def("added", &fail, arg("text"));
  } else {
    methods.def("sub", &subtract, arg("a"), arg("b") = 1)
        .def("renamed", &echo<std::int64_t>, arg("value"))
        .def("retyped", &echo<std::int64_t>, arg("value"))
        .def("removed", &fail, arg("text"));
  }
  return methods;
}

int main(int argc, char** argv) {
  byname::Registry registry;
  registry.expose(
      "t.S", std::make_shared<Service>(),
      byname::Class<Service>()
          .def("sub", &subtract, arg("a").doc("The start."), arg("b") = 1, "Takes b from a.")
          .def("text", &echo<std::string>, arg("value"))
          .def("bytes", &echo<byname::Bytes>, arg("value"))
          .def("integer", &echo<std::int64_t>, arg("value"))
          .def("real", &echo<double>, arg("value"))
          .def("truth", &echo<bool>, arg("value"))
          .def("mark", &echo<char>, arg("the_mark"))
          .def("either", &echo<std::variant<char, double>>, arg("value"))
          .def("when", &echo<std::chrono::system_clock::time_point>, arg("value"))
          .def("maybe_twice", &echo<std::optional<std::optional<int>>>, arg("value"))
          .def("maybe", &echo<std::optional<int>>, arg("value"))
          .def("texts", &echo<std::vector<std::string>>, arg("value"))
          .def("table", &echo<std::map<std::string, std::vector<int>>>, arg("value"))
          .def("colour", &echo<Colour>, arg("value"))
          .def("rights", &echo<Rights>, arg("value"))
          .def("delay", &echo<std::chrono::milliseconds>, arg("value"))
          .def("item", &echo<Item>, arg("value"))
          .def("tick", [](Service& service) { return ++service.calls; })
          .def("count", &count, arg("to"))
          .def("repeat", &repeat)
          .def("sum", &sum)
          .def("who", &who)
          .def("fail", &fail, arg("text")));
  const char* const release = std::getenv("BYNAME_TEST_RELEASE");
  registry.expose("t.Versioned", std::make_shared<Service>(),
                  versioned(release != nullptr && release == std::string_view("2")));
  return byname::serve(registry, argc, argv);
}
