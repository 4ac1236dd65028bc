// What the explorer's tests browse. With --many it also has 1,000 methods.

#include <byname/async.hpp>
#include <byname/byname.hpp>
#include <thread>

#include "support/type_zoo.hpp"

/// JavaScript has a type of this name.
struct Response {
  std::int64_t constructor = 1;
  std::vector<std::map<std::string, std::int64_t>> counts;
};
BOOST_DESCRIBE_STRUCT(Response, (), (constructor, counts))

namespace lab {

using std::map, std::optional, std::string, std::vector;

const string markup = "<img src=x onerror=alert(1)><b>bold</b> &amp;";

struct Line {
  string sku;
  std::int64_t count = 1;
};
BOOST_DESCRIBE_STRUCT(Line, (), (sku, count))

struct Order {
  string customer;
  zoo::Color color = zoo::Color::green;
  vector<Line> lines;
  map<string, double> prices;
  optional<string> note;
  std::variant<std::int32_t, Line> extra;
};
BOOST_DESCRIBE_STRUCT(Order, (), (customer, color, lines, prices, note, extra))

/// Every kind of type, and each shape that differs between the clients.
struct Everything {
  zoo::Scalars scalars;
  string from;
  byname::Bytes blob;
  zoo::Tree tree;
  vector<vector<int>> grid;
  std::array<std::int16_t, 2> fixed{};
  vector<optional<int>> gaps;
  map<std::int64_t, vector<string>> by_number;
  map<bool, zoo::Level> by_flag;
  map<zoo::Color, double> by_color;
  map<std::pair<int, int>, optional<int>> by_pair;
  optional<optional<int>> twice;
  optional<vector<int>> maybe_list;
  vector<std::variant<std::monostate, int, zoo::Item, vector<int>>> choices;
  std::tuple<zoo::Color, vector<int>, optional<int>> tuple;
  std::chrono::system_clock::time_point when;
  std::chrono::milliseconds wait{};
  vector<char> marks;
  zoo::Lookalikes lookalikes;
};
BOOST_DESCRIBE_STRUCT(Everything, (),
                      (scalars, from, blob, tree, grid, fixed, gaps, by_number, by_flag, by_color,
                       by_pair, twice, maybe_list, choices, tuple, when, wait, marks, lookalikes))

/// In JSON it looks like the error that ends a stream.
struct Fault {
  int code = 5;
  string status = "NOT_FOUND";
  string message = "only an item";
};
BOOST_DESCRIBE_STRUCT(Fault, (), (code, status, message))

struct Lab {
  Everything kept;
  std::atomic<int> streams = 0;

  void keep(Everything value) { kept = std::move(value); }
  Everything take() { return std::exchange(kept, {}); }
  void note(string text, std::uint64_t number, double from) {
    kept.from = std::move(text);
    kept.scalars.u64 = number;
    kept.scalars.f64 = from;
  }
  boost::asio::awaitable<void> gather(byname::Source<vector<int>> rows) {
    while (auto row = co_await rows.read()) kept.grid.push_back(std::move(*row));
  }
  void count(std::int64_t to, int pause_ms, bool fail, byname::Writer<std::int64_t>& out) {
    ++streams;
    for (std::int64_t n = 1; n <= to && out.write(n); ++n) {
      std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
    }
    --streams;
    if (fail) throw byname::Error(byname::Code::aborted, "the count was spoiled");
  }
};

void expose(byname::Registry& registry) {
  using byname::arg, byname::concurrent;
  registry.expose(
      "lab.Lab", std::make_shared<Lab>(),
      byname::Class<Lab>()
          .doc(markup)
          .def("keep", &Lab::keep, arg("value"))
          .def("take", &Lab::take)
          .def("note", &Lab::note, arg("text"), arg("number") = 7, arg("from") = 0.5)
          .def("gather", &Lab::gather)
          .def("count", &Lab::count, arg("to"), arg("pause_ms") = 0, arg("fail") = false,
               concurrent)
          .def(
              "streams", [](Lab& lab) { return lab.streams.load(); }, concurrent)
          .def(
              "order", [](Lab&, Order order) { return order; }, arg("order"), "Places a purchase.")
          .def(
              "tree", [](Lab&, zoo::Tree tree) { return tree; }, arg("tree"))
          .def(
              "shout",
              [](Lab&, const string& text, bool fail) {
                if (fail) throw byname::Error(byname::Code::not_found, text);
                return text;
              },
              arg("text").doc(markup) = markup, arg("fail") = false, markup)
          .def("secret", [](Lab&) { return 42; }, byname::role("admin")));
}

/// Names and docs that generated code must take care with, and ways to change the registry.
void expose_odd(byname::Registry& registry) {
  using byname::arg;
  registry.expose(
      "odd.Names",
      byname::Functions()
          .doc("An address book. */ throw 1; /*")
          .def(
              "new", [](Response response) { return response; }, arg("__proto__"))
          .def(
              "then",
              [](int dividend, int divisor, int& rest) {
                if (divisor == 0) throw std::invalid_argument("divisor: must not be 0");
                rest = dividend % divisor;
                return dividend / divisor;
              },
              arg("dividend"), arg("divisor") = 2, byname::out("rest"), "Divides.\n\n`${rest}` */")
          .def("faults",
               [](byname::Writer<map<string, Fault>>& out) { out.write({{"error", {}}}); })
          .def(
              "publish",
              [&registry](bool shown) {
                if (!shown) return void(registry.withdraw("odd.name.Later"));
                registry.expose("odd.name.Later",
                                byname::Functions().def("length", [] { return 3; }));
              },
              arg("shown")));
}

void expose_many(byname::Registry& registry) {
  for (int service = 0; service < 20; ++service) {
    byname::Functions functions;
    for (int method = 0; method < 50; ++method) {
      const int number = service * 50 + method;
      functions.def("m" + std::to_string(number), [number] { return number; });
    }
    registry.expose("many.S" + std::to_string(service), functions);
  }
}

}  // namespace lab

int main(int argc, char** argv) {
  byname::Options options;
  byname::Registry registry;
  lab::expose(registry);
  lab::expose_odd(registry);
  if (options.parse(argc, argv) == std::vector<std::string>{"--many"}) lab::expose_many(registry);
  return byname::serve(registry, options);
}
