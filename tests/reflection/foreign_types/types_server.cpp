#include <byname/async.hpp>
#include <byname/byname.hpp>
#include <cstring>
#include <filesystem>
#include <memory_resource>

#include "library_types.hpp"

namespace sample {

struct Shape {
  virtual ~Shape() = default;
  int sides = 0;
};
BOOST_DESCRIBE_STRUCT(Shape, (), (sides))
struct Circle : Shape {
  double radius = 1;
};

struct Drawing {
  std::map<std::string, std::vector<std::shared_ptr<const Shape>>> layers;
};
BOOST_DESCRIBE_STRUCT(Drawing, (), (layers))

struct Animal {
  virtual ~Animal() = default;
  virtual std::string sound() const = 0;
};
struct Cow : Animal {
  std::string sound() const override { return "moo"; }
};

/// It has no default constructor, and cannot be assigned.
struct Receipt {
  const int number;
};

struct Digest {
  std::string hex;
};

struct Version {
  const char* name = nullptr;
};
BOOST_DESCRIBE_STRUCT(Version, (), (name))

/// As Xapian's errors are: no std::exception, and no what().
struct IndexError {
  std::string message;
};
struct IndexLocked : IndexError {};
struct Mistranslated {};
struct Unexplained {};

}  // namespace sample

template <>
struct byname::Convert<sample::Animal> {
  static std::string to_wire(const sample::Animal& animal) { return animal.sound(); }
};
template <>
struct byname::Convert<sample::Receipt> {
  static int to_wire(const sample::Receipt& receipt) { return receipt.number; }
};
template <>
struct byname::Convert<sample::Digest> {
  static std::string_view to_wire(const sample::Digest& digest) { return digest.hex; }
};

namespace sample {
namespace {

using byname::arg;
using byname::Code;
using byname::Error;
using byname::Functions;
using std::string;

template <class T>
T echo(T value) {
  return value;
}

Functions echoes() {
  namespace container = boost::container;
  return Functions()
      .def("list", &echo<std::list<int>>)
      .def("forward_list", &echo<std::forward_list<int>>)
      .def("multiset", &echo<std::multiset<int>>)
      .def("multimap", &echo<std::multimap<string, int>>)
      .def("multimap_of_doubles", &echo<std::multimap<double, double>>)
      .def("unordered_set", &echo<std::unordered_set<int>>)
      .def("unordered_multiset", &echo<std::unordered_multiset<std::int64_t>>)
      .def("unordered_multimap", &echo<std::unordered_multimap<string, int>>)
      .def("pmr_map", &echo<std::pmr::map<std::pmr::string, std::pmr::vector<int>>>)
      .def("path", &echo<std::filesystem::path>)
      .def("c_string", &echo<const char*>)
      .def("flat_set", &echo<container::flat_set<int>>)
      .def("flat_multiset", &echo<container::flat_multiset<int>>)
      .def("flat_map", &echo<container::flat_map<string, int>>)
      .def("flat_multimap", &echo<container::flat_multimap<string, int>>)
      .def("small_vector", &echo<container::small_vector<int, 2>>)
      .def("unordered_flat_set", &echo<boost::unordered_flat_set<int>>)
      .def("boost_span", &echo<boost::span<const int>>)
      .def("circular_buffer", &echo<boost::circular_buffer<int>>)
      .def("flat_hash_map", &echo<absl::flat_hash_map<string, int>>)
      .def("btree_multimap", &echo<absl::btree_multimap<string, int>>)
      .def("inlined_vector", &echo<absl::InlinedVector<string, 2>>)
      .def("protobuf_map", &echo<google::protobuf::Map<string, int>>)
      .def("eigen_vector", &echo<Eigen::VectorXd>)
      .def("glm_vector", &echo<glm::vec2>);
}

const Shape& shape(bool derived) {
  static const Shape plain;
  static const Circle circle;
  return derived ? circle : plain;
}

std::unique_ptr<Shape> make_shape(bool derived) {
  return derived ? std::make_unique<Circle>() : std::make_unique<Shape>();
}

boost::asio::awaitable<void> sink_shape(bool derived, byname::Sink<Shape> out) {
  co_await out.write(shape(derived));
}

Functions shapes() {
  return Functions()
      .def("reference", &shape)
      .def("unique", &make_shape)
      .def("shared", [](bool derived) { return std::shared_ptr<Shape>(make_shape(derived)); })
      .def("nested", [](bool derived) { return Drawing{{{"top", {make_shape(derived)}}}}; })
      .def("written", [](bool derived, byname::Writer<Shape>& out) { out.write(shape(derived)); })
      .def("sunk", &sink_shape);
}

Functions c_strings() {
  return Functions()
      .def(
          "length", [](int, const char* text) { return std::strlen(text); }, arg("before") = 0,
          arg("text") = "four")
      .def("version", [](bool null) { return std::vector{Version{null ? nullptr : "1.2"}}; });
}

/// Why a method with this signature cannot be exposed.
template <class... Parameters>
string refusal_of(const auto&... args) {
  try {
    byname::Registry().expose("t.T", Functions().def("f", +[](const Parameters&...) {}, args...));
    return "";
  } catch (const std::invalid_argument& refusal) {
    return refusal.what();
  }
}

Functions results() {
  static const Cow cow;
  return Functions()
      .def("digests", [] { return std::vector<Digest>{{"ab"}, {"cd"}}; })
      .def(
          "output", [](Digest& digest) { digest.hex = "ef"; }, byname::out("digest"))
      .def("receipt", [] { return Receipt{7}; })
      .def("hooked", [] { return byname::Result<Receipt>(Receipt{8}); })
      .def("receipts", [] { return std::vector<Receipt>{{1}, {2}}; })
      .def("owned", [] { return std::unique_ptr<Animal>(std::make_unique<Cow>()); })
      .def("animal", []() -> const Animal& { return cow; })
      .def("as_parameters", [] {
        return std::vector{refusal_of<std::vector<Digest>>(),
                           refusal_of<Digest&>(byname::inout("digest"))};
      });
}

/// What calls in this process give, as text.
std::vector<string> in_process() {
  using byname::Value;
  static const std::vector<Receipt> receipts{{1}};
  byname::Registry registry;
  registry.expose("t.T", Functions()
                             .def("digest", [](const char* text) { return Digest{text}; })
                             .def("kept", []() -> const auto& { return receipts; }));
  const auto digest_of = [&](const string& text) {
    Digest digest;
    const byname::Status status = registry.call("t.T.digest", {Value::of(text)}, Value::of(digest));
    return status.ok() ? digest.hex : string(status.message());
  };
  return {digest_of("ab"), digest_of(string("a\0b", 3)),
          string(registry.resolve("t.T.kept").call({}).message())};
}

void raise(const string& kind) {
  if (kind == "locked") throw IndexLocked{{"by 12"}};
  if (kind == "index") throw IndexError{"no term"};
  if (kind == "mistranslated") throw Mistranslated();
  if (kind == "unexplained") throw Unexplained();
  throw Error(Code::not_found, "as thrown");
}

Functions errors() {
  const string prefix = "index: ";
  return Functions()
      .def("fail", &raise)
      .translate<IndexLocked>([](const IndexLocked& e) { return Error(Code::aborted, e.message); })
      .translate<IndexError>(
          [prefix](const auto& e) { return Error(Code::failed_precondition, prefix + e.message); })
      .translate<Mistranslated>([](Mistranslated) -> Error { throw std::range_error("a secret"); })
      .translate<Unexplained>(Code::data_loss)
      .translate<std::exception>(Code::unavailable);
}

}  // namespace
}  // namespace sample

int main(int argc, char** argv) {
  byname::Registry registry;
  registry.expose("t.Echo", sample::echoes());
  registry.expose("t.Shapes", sample::shapes());
  registry.expose("t.Text", sample::c_strings());
  registry.expose("t.Results", sample::results());
  registry.expose("t.Local", byname::Functions().def("outcomes", &sample::in_process));
  registry.expose("t.Errors", sample::errors());
  return byname::serve(registry, argc, argv);
}
