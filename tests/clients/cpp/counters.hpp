#pragma once

#include "served.hpp"

namespace client_test {

using byname::Remote;

/// What a test and its server's objects share.
struct Census {
  std::atomic<int> alive = 0;
  std::atomic<int> waiting = 0;
  std::atomic<bool> open = false;

  void wait_until_open() {
    ++waiting;
    eventually([this] { return open.load(); });
    --waiting;
  }
};

class Counter {
 public:
  Counter(Census& census, int start) : census(census), value(start) { ++census.alive; }
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;
  ~Counter() { --census.alive; }

  Census& census;
  int value;
  std::function<int(int)> kept;
};
using SharedCounter = std::shared_ptr<Counter>;

struct Stranger {};

struct Labelled {
  std::string label;
  SharedCounter counter;
};
BOOST_DESCRIBE_STRUCT(Labelled, (), (label, counter))

inline boost::asio::awaitable<int> add_all(Counter& self, byname::Source<std::string> words) {
  while (const auto word = co_await words.read()) self.value += static_cast<int>(word->size());
  co_return self.value;
}

}  // namespace client_test

template <>
struct byname::Describe<client_test::Counter> {
  static void describe(Object<client_test::Counter>& type) {
    using client_test::Counter;
    using Step = std::function<int(int)>;
    const auto count = [](Counter& self, int times, Writer<int>& out) {
      for (int i = 0; i < times && out.write(++self.value);) ++i;
    };
    const auto child = [](Counter& self) {
      if (self.value < 0) throw Error(Code::aborted, "no child");
      return std::make_shared<Counter>(self.census, self.value + 1);
    };
    type.name("t.Counter");
    type.def(
            "add", [](Counter& self, int amount) { return self.value += amount; }, arg("amount"))
        .def(
            "absorb", [](Counter& self, Counter& other) { return self.value += other.value; },
            arg("other"))
        .def("child", child)
        .def("successor", child, byname::independent)
        .def("wait", [](Counter& self) { self.census.wait_until_open(); })
        .def("count", count, arg("times"))
        .def("add_all", &client_test::add_all)
        .def(
            "apply", [](Counter& self, const Step& step) { return step(self.value); }, arg("step"))
        .def(
            "keep", [](Counter& self, Step step) { self.kept = std::move(step); }, arg("step"))
        .def("apply_kept", [](Counter& self) { return self.kept(self.value); });
  }
};

template <>
struct byname::Describe<client_test::Stranger> {
  static void describe(Object<client_test::Stranger>& type) {
    type.name("t.Stranger");
    type.def("greet", [](client_test::Stranger&) {});
  }
};

namespace client_test {

/// A server whose "t.S.make" gives counters. No test may leave one alive.
class Counting : public Served {
 protected:
  ~Counting() override {
    census_.open = true;
    if (client_) {
      EXPECT_TRUE(alive(0));
    }
    client_.reset();
    stop();
  }

  SharedCounter counter(int start = 0) { return std::make_shared<Counter>(census_, start); }
  Methods making() {
    return Methods()
        .def(
            "make", [this](Stateless&, int start) { return counter(start); }, arg("start") = 0,
            byname::independent)
        .def("alive", [this](Stateless&) { return census_.alive.load(); });
  }

  Remote make(int start = 0) const { return client().call<Remote>("t.S.make", start); }
  bool alive(int count) {
    return eventually([&] { return census_.alive == count; });
  }
  bool waiting(int count) {
    return eventually([&] { return census_.waiting == count; });
  }

  Census census_;
};

}  // namespace client_test
