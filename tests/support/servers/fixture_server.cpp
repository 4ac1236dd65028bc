// What the Python client's tests and the JSON-RPC tests call.

#include <boost/asio/steady_timer.hpp>
#include <byname/async.hpp>
#include <byname/byname.hpp>
#include <complex>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <thread>

namespace fixture {

using boost::asio::awaitable;
using byname::arg;
using byname::concurrent;
using std::map;
using std::optional;
using std::string;
using std::vector;

struct Item {
  string sku;
  std::int64_t count = 7;
  optional<string> note;
};
BOOST_DESCRIBE_STRUCT(Item, (), (sku, count, note))

struct Tree {
  int value = 0;
  vector<Tree> children;
  std::unique_ptr<Tree> next;
};
BOOST_DESCRIBE_STRUCT(Tree, (), (value, children, next))

struct Route {
  string from;
  bool lambda = true;
};
BOOST_DESCRIBE_STRUCT(Route, (), (from, lambda))

enum class Power { mW = 1, MW = 2, kW = 3 };
BOOST_DESCRIBE_ENUM(Power, mW, MW, kW)

/// Names that protobuf, or Python, would take for each other.
struct Alike {
  int m = 0;
  int M = 0;
  int user_id = 0;
  int userid = 0;
  int from = 0;
  int from_ = 0;
  Power power = Power::kW;
};
BOOST_DESCRIBE_STRUCT(Alike, (), (m, M, user_id, userid, from, from_, power))

enum class Colour { red = -1, green = 3, None = 4 };
BOOST_DESCRIBE_ENUM(Colour, red, green, None)
enum class Mode : std::uint64_t { read = 1, write = 2, top = std::uint64_t{1} << 63U };

using Time = std::chrono::sys_time<std::chrono::microseconds>;
using Choice = std::variant<std::monostate, bool, std::int64_t, double, string, Item, vector<int>>;

/// Every kind of container inside every other.
struct Nested {
  vector<vector<int>> lists;
  vector<optional<string>> gaps;
  optional<vector<int>> maybe_list;
  optional<optional<int>> maybe_twice;
  optional<map<bool, Colour>> maybe_map;
  map<string, vector<Item>> shelves;
  map<int, optional<double>> sparse;
  map<std::pair<Colour, int>, map<string, byname::Bytes>> by_pair;
  map<vector<int>, string> by_list;
  std::tuple<vector<float>, optional<Item>, Choice, std::monostate> parts;
  std::deque<Choice> choices;
  std::array<std::uint8_t, 2> fixed{};
  std::set<Mode> modes;
  vector<Time> times;
};
BOOST_DESCRIBE_STRUCT(Nested, (),
                      (lists, gaps, maybe_list, maybe_twice, maybe_map, shelves, sparse, by_pair,
                       by_list, parts, choices, fixed, modes, times))

}  // namespace fixture

template <>
struct byname::Describe<fixture::Mode> {
  static void describe(Enum<fixture::Mode>& type) {
    type.flags();
    type.value("read", fixture::Mode::read);
    type.value("write", fixture::Mode::write);
    type.value("top", fixture::Mode::top);
  }
};

namespace fixture {

template <class T>
T echo(T value) {
  return value;
}

byname::Functions echoes() {
  const auto value = arg("value");
  return byname::Functions()
      .def("bool", echo<bool>, value)
      .def("char", echo<char>, value)
      .def("int8", echo<std::int8_t>, value)
      .def("int64", echo<std::int64_t>, value)
      .def("uint64", echo<std::uint64_t>, value)
      .def("float", echo<float>, value)
      .def("double", echo<double>, value)
      .def("string", echo<string>, value)
      .def("bytes", echo<byname::Bytes>, value)
      .def("colour", echo<Colour>, value)
      .def("mode", echo<Mode>, value)
      .def("time", echo<Time>, value)
      .def("span", echo<std::chrono::microseconds>, value)
      .def("complex", echo<std::complex<double>>, value)
      .def("choice", echo<Choice>, value)
      .def("widths", echo<std::variant<std::int32_t, std::int64_t>>, value)
      .def("doubles", echo<vector<double>>, value)
      .def("ints", echo<vector<int>>, value)
      .def("items", echo<vector<Item>>, value)
      .def("tree", echo<Tree>, value)
      .def("route", echo<Route>, value)
      .def("routes", echo<vector<Route>>, value)
      .def("alikes", echo<vector<Alike>>, value)
      .def("nested", echo<Nested>, value)
      .def("close_times", [] {
        using Instant = std::chrono::sys_time<std::chrono::nanoseconds>;
        return map<Instant, int>{{Instant(), 1}, {Instant(std::chrono::nanoseconds(1)), 2}};
      });
}

struct Inventory {
  std::int64_t restock(const string& sku, std::int64_t count) { return stock[sku] += count; }
  Item find(const string& sku) const {
    if (!stock.contains(sku)) throw byname::Error(byname::Code::not_found, "no such SKU: " + sku);
    return {sku, stock.at(sku), {}};
  }

  map<string, std::int64_t> stock;
  string owner;
};

std::atomic<std::int64_t> runs = 0;
std::atomic<std::int64_t> stopped = 0;

void wait_until_stopped(byname::Context& context, int milliseconds) {
  ++runs;
  for (int i = 0; i < milliseconds && !context.stop_token().stop_requested(); ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (context.stop_token().stop_requested()) ++stopped;
}

void label(byname::Context& context, bool then_fail) {
  context.add_header("x-early", "first");
  context.add_trailer("x-late-bin", "\xff");
  if (then_fail) throw byname::Error(byname::Code::aborted, "labelled");
}

void label_stream(byname::Context& context, bool then_fail, byname::Writer<int>& out) {
  label(context, false);
  out.write(1);
  if (then_fail) throw byname::Error(byname::Code::aborted, "labelled");
}

byname::Functions calls() {
  const auto keywords = [](const string& from, int timeout, int self, bool metadata) {
    return std::tuple(from, timeout, self, metadata);
  };
  const auto divide = [](int a, int b, int& rest, vector<int>* log) {
    rest = a % b;
    log->push_back(a);
    return a / b;
  };
  const auto fail = [](int code) {
    ++runs;
    throw byname::Error(static_cast<byname::Code>(code), "caf\xc3\xa9 100%");
  };
  const auto metadata = [](byname::Context& context, const string& key) {
    return optional<string>(context.metadata(key));
  };
  const auto who = [](byname::Context& context) {
    return context.caller() != nullptr ? context.caller()->name : "";
  };
  return byname::Functions()
      .def("del", keywords, arg("from").was("source"), arg("timeout") = 5, arg("self") = 6,
           arg("metadata") = true)
      .def("divide", divide, arg("a"), arg("b"), byname::out("rest"), byname::inout("log"))
      .def("fail", fail, arg("code"))
      .def("metadata", metadata, arg("key"), byname::returns_bytes)
      .def("label", label, arg("then_fail") = false)
      .def("who", who)
      .def("secret", who, byname::role("admin"))
      .def("wait", wait_until_stopped, arg("milliseconds"), concurrent)
      .def("run", [] { return ++runs; })
      .def(
          "runs", [] { return runs.load(); }, concurrent, byname::read_only)
      .def("stopped", [] { return stopped.load(); }, concurrent);
}

void count(int to, bool then_fail, byname::Writer<int>& out) {
  for (int i = 0; i < to; ++i) {
    if (!out.write(i)) return (void)++stopped;
  }
  if (then_fail) throw byname::Error(byname::Code::aborted, "ran out");
}

awaitable<int> sum(byname::Source<int> in) {
  int total = 0;
  while (const optional<int> item = co_await in.read()) {
    if (*item < 0) throw byname::Error(byname::Code::out_of_range, "negative");
    total += *item;
  }
  ++runs;
  co_return total;
}

awaitable<void> mirror(byname::Source<Item> in, byname::Sink<Item> out) {
  while (const optional<Item> item = co_await in.read()) co_await out.write(*item);
}

/// Calls of any size, to each kind of method. It notes the order in which they start.
class Load {
 public:
  byname::Bytes answer(int number, const byname::Bytes& /*padding*/, std::size_t size) {
    const std::lock_guard lock(mutex_);
    started_.push_back(number);
    return byname::Bytes(size, static_cast<std::byte>(number));
  }

  awaitable<byname::Bytes> answer_later(int number, byname::Bytes padding, std::size_t size) {
    boost::asio::steady_timer timer(co_await boost::asio::this_coro::executor,
                                    std::chrono::milliseconds(2));
    co_await timer.async_wait(boost::asio::use_awaitable);
    co_return answer(number, padding, size);
  }

  vector<int> take_started() {
    const std::lock_guard lock(mutex_);
    return std::exchange(started_, {});
  }

 private:
  std::mutex mutex_;
  vector<int> started_;
};

byname::Class<Load> loads() {
  const auto number = arg("number");
  const auto padding = arg("padding");
  const auto size = arg("size");
  return byname::Class<Load>()
      .def("plain", &Load::answer, number, padding, size)
      .def("concurrent", &Load::answer, number, padding, size, concurrent)
      .def("coroutine", &Load::answer_later, number, padding, size, concurrent)
      .def("take_started", &Load::take_started);
}

/// In the second version the parameters have changed places, and there is one more.
byname::Functions changing(bool second) {
  const auto minus = [](int a, int b) {
    ++runs;
    return a - b;
  };
  const auto swapped = [](int b, int a, int extra) {
    ++runs;
    return a - b + extra;
  };
  byname::Functions functions;
  if (second) {
    functions.def("minus", swapped, arg("b"), arg("a"), arg("extra") = 0);
    return functions.def("count", count, arg("to"), arg("then_throw") = false);
  }
  functions.def("minus", minus, arg("a"), arg("b"));
  return functions.def("count", count, arg("to"), arg("then_fail") = false);
}

}  // namespace fixture

int main(int argc, char** argv) {
  using namespace fixture;
  byname::Registry registry;
  registry.expose(
      "shop.Inventory", std::make_shared<Inventory>(),
      byname::Class<Inventory>()
          .doc("Counts stock.")
          .def("restock", &Inventory::restock, arg("sku"), arg("count") = 1)
          .def("find", &Inventory::find, arg("sku").doc("On the label."), "Looks one item up.")
          .property("owner", &Inventory::owner));
  registry.expose("test.Echo", echoes());
  registry.expose("test.Calls", calls());
  registry.expose("test.Streams",
                  byname::Functions()
                      .def("count", count, arg("to"), arg("then_fail") = false, concurrent)
                      .def("label", label_stream, arg("then_fail") = false)
                      .def("sum", sum)
                      .def("mirror", mirror));
  registry.expose("test.Load", std::make_shared<Load>(), loads());
  registry.expose("test.Changing", changing(false));
  const auto change = [&registry](bool second) {
    registry.replace("test.Changing", changing(second));
  };
  const auto add_service = [&registry](const string& name) {
    registry.expose(name, changing(false));
  };
  registry.expose("batch", byname::Functions()
                               .def("_change", change, arg("second"))
                               .def("_add_service", add_service, arg("name")));
  return byname::serve(registry, argc, argv);
}
