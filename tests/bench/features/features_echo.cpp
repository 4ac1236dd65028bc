// One method for each feature, and the C++ client's use of it:
//   features_echo --listen ADDRESS   serves lab.Bench
//   features_echo ADDRESS COUNT      prints each feature, and the median microseconds of using it
//                                    for COUNT items

#include <algorithm>
#include <byname/array.hpp>
#include <byname/async.hpp>
#include <byname/byname.hpp>
#include <byname/client.hpp>
#include <byname/nlohmann.hpp>
#include <iostream>

namespace lab {

struct Reading {
  std::int32_t sensor = 0;
  double value = 0;
  std::string unit;
};
BOOST_DESCRIBE_STRUCT(Reading, (), (sensor, value, unit))

struct Probe {
  int number = 0;
};

struct Event {
  Event() = default;
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  virtual ~Event() = default;
};
struct Alarm : Event {
  std::string text;
};
struct Tick : Event {
  std::int32_t count = 0;
};
BOOST_DESCRIBE_STRUCT(Alarm, (), (text))
BOOST_DESCRIBE_STRUCT(Tick, (), (count))

}  // namespace lab

template <>
struct byname::Describe<lab::Probe> {
  static void describe(Object<lab::Probe>& type) {
    type.def("number", [](const lab::Probe& self) { return self.number; });
  }
};

template <>
struct byname::Describe<lab::Event> {
  static void describe(Struct<lab::Event>& type) { type.subtypes<lab::Alarm, lab::Tick>(); }
};

namespace {

using boost::asio::awaitable;
using byname::arg;
using byname::Remote;
using lab::Reading;
using Events = std::vector<std::shared_ptr<lab::Event>>;

Reading reading(int n) { return {n, n / 8.0, "kPa"}; }

template <class Make>
auto list_of(int count, Make make) {
  std::vector<decltype(make(0))> all;
  all.reserve(count);
  for (int n = 0; n < count; ++n) all.push_back(make(n));
  return all;
}

awaitable<int> count_readings(byname::Source<Reading> in) {
  int count = 0;
  while (co_await in.read()) ++count;
  co_return count;
}

awaitable<void> relay(byname::Source<Reading> in, byname::Sink<Reading> out) {
  while (auto item = co_await in.read()) co_await out.write(*item);
}

void watch(int count, byname::Writer<Reading>& out) {
  for (int n = 0; n < count; ++n) out.write(reading(n));
}

void notify(int count, const std::function<void(Reading)>& listener) {
  for (int n = 0; n < count; ++n) listener(reading(n));
}

int ask(int count, const std::function<bool(Reading)>& accept) {
  int accepted = 0;
  for (int n = 0; n < count; ++n) accepted += accept(reading(n)) ? 1 : 0;
  return accepted;
}

void fail(int sensor) {
  throw byname::Error(byname::Code::out_of_range, "too hot").detail(reading(sensor));
}

template <class T>
T echo(T value) {
  return value;
}

byname::Functions methods() {
  const auto probes = [](int count) { return list_of(count, [](int n) { return lab::Probe{n}; }); };
  return byname::Functions()
      .def("one", &echo<Reading>, arg("value"))
      .def("list", &echo<std::vector<Reading>>, arg("value"))
      .def("array", &echo<byname::Array<std::int16_t>>, arg("value"))
      .def("json", &echo<nlohmann::json>, arg("value"))
      .def("events", &echo<Events>, arg("value"))
      .def("watch", &watch, arg("count"))
      .def("count", &count_readings)
      .def("relay", &relay)
      .def("probes", probes, arg("count"))
      .def("notify", &notify, arg("count"), arg("listener"))
      .def("ask", &ask, arg("count"), arg("accept"))
      .def("fail", &fail, arg("sensor"));
}

/// `use` returns the number of items that came back right, which must be `count`.
void time_feature(std::string_view name, int count, const std::function<std::size_t()>& use) {
  std::vector<double> micros = list_of(count == 1 ? 301 : 7, [&](int) {
    const auto start = std::chrono::steady_clock::now();
    if (std::cmp_not_equal(use(), count)) throw std::runtime_error("a wrong answer");
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
  });
  std::ranges::sort(micros);
  std::cout << name << ' ' << micros[micros.size() / 2] << '\n';
}

void time_values(const byname::Client& client, int count) {
  const std::vector<Reading> readings = list_of(count, reading);
  const byname::Array<std::int16_t> samples({static_cast<std::size_t>(count), 8});
  const nlohmann::json records = list_of(count, [](int n) {
    return nlohmann::json{{"sensor", n}, {"value", n / 8.0}, {"unit", "kPa"}};
  });
  const Events events = list_of(count, [](int n) -> std::shared_ptr<lab::Event> {
    if (n % 2 == 0) return std::make_shared<lab::Tick>();
    return std::make_shared<lab::Alarm>();
  });
  const auto echoed = [&client]<class T>(const std::string& method, const T& value) {
    return client.call<T>("lab.Bench." + method, value);
  };
  time_feature("list", count, [&] { return echoed("list", readings).size(); });
  time_feature("array", count, [&] { return echoed("array", samples).shape()[0]; });
  time_feature("json", count, [&] { return echoed("json", records).size(); });
  time_feature("subtypes", count, [&] { return echoed("events", events).size(); });
}

void time_streams(const byname::Client& client, int count) {
  time_feature("watch", count, [&] {
    std::size_t right = 0;
    for (const Reading& item : client.stream<Reading>("lab.Bench.watch", count)) {
      right += item.unit == "kPa" ? 1 : 0;
    }
    return right;
  });
  time_feature("upload", count, [&] {
    auto upload = client.open<Reading, int>("lab.Bench.count");
    for (int n = 0; n < count; ++n) upload.write(reading(n));
    return upload.finish();
  });
  time_feature("dialogue", count, [&] {
    auto dialogue = client.open<Reading, Reading>("lab.Bench.relay");
    std::size_t right = 0;
    for (int n = 0; n < count; ++n) {
      dialogue.write(reading(n));
      right += dialogue.read().value().sensor == n ? 1 : 0;
    }
    return right;
  });
}

void time_calls(const byname::Client& client, int count) {
  const auto count_right = [count](auto is_right) {
    return [count, is_right] { return std::ranges::count(list_of(count, is_right), 1); };
  };
  time_feature("calls", count, count_right([&](int n) -> int {
                 return client.call<Reading>("lab.Bench.one", reading(n)).sensor == n;
               }));
  time_feature("batch", count, [&] {
    auto calls = list_of(
        count, [&](int n) { return client.call_async<Reading>("lab.Bench.one", reading(n)); });
    return count_right([&](int n) -> int { return calls[n].get().sensor == n; })();
  });
  time_feature("errors", count, count_right([&](int n) -> int {
                 try {
                   client.call("lab.Bench.fail", n);
                 } catch (const byname::Error& error) {
                   return error.detail<Reading>().value().sensor == n;
                 }
                 return 0;
               }));
  time_feature("objects", count, [&] {
    const auto probes = client.call<std::vector<Remote>>("lab.Bench.probes", count);
    return count_right([&](int n) -> int { return probes[n].call<int>("number") == n; })();
  });
  time_feature("notify", count, [&] {
    std::size_t heard = 0;
    client.call("lab.Bench.notify", count, [&heard](const Reading&) { ++heard; });
    return heard;
  });
  time_feature("ask", count, [&] {
    return client.call<int>("lab.Bench.ask", count, [](const Reading&) { return true; });
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 3 && argv[1][0] != '-') {
    const byname::Client client(argv[1]);
    for (const auto time : {time_values, time_streams, time_calls})
      time(client, std::stoi(argv[2]));
    return 0;
  }
  byname::Registry registry;
  registry.expose("lab.Bench", methods());
  return byname::serve(registry, argc, argv);
}
