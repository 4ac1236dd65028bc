// Objects and callbacks in each of their forms, for the tests of the server and of every client.

#include "services.hpp"

#include <atomic>
#include <boost/describe.hpp>
#include <byname/async.hpp>
#include <byname/byname.hpp>
#include <condition_variable>
#include <thread>
// After async.hpp, which has the include that Asio lacks.
#include <boost/asio/post.hpp>

namespace objects {

using boost::asio::awaitable;

std::atomic<int> alive = 0;
std::atomic<int> overlaps = 0;
const byname::Registry* served = nullptr;
std::mutex log_mutex;
std::vector<std::string> destroyed;

void linger();

/// Notes its life, and any moment at which two threads are inside it.
class Counter {
 public:
  explicit Counter(std::int64_t start = 0, std::string label = {})
      : value_(start), label_(std::move(label)) {
    ++alive;
  }
  Counter(const Counter& other) : value_(other.value_), label_(other.label_) { ++alive; }
  Counter(Counter&& other) noexcept
      : value_(other.value_), label_(std::exchange(other.label_, {})) {
    ++alive;
  }
  Counter& operator=(const Counter&) = delete;
  virtual ~Counter() {
    if (inside_ != 0) ++overlaps;
    if (label_ == "lingers") linger();
    const std::lock_guard lock(log_mutex);
    if (!label_.empty()) destroyed.push_back(label_);
    --alive;
  }

  std::int64_t value() const { return value_; }
  std::int64_t add(std::int64_t amount) { return value_ += amount; }
  void work(int micros) {
    if (++inside_ != 1) ++overlaps;
    std::this_thread::sleep_for(std::chrono::microseconds(micros));
    --inside_;
  }

  std::function<std::int64_t(std::int64_t)> kept;

 private:
  std::int64_t value_;
  std::string label_;
  std::atomic<int> inside_ = 0;
};

class Tally : public Counter {};

struct Note {
  std::string text;
  Counter counter;
};

struct Labelled {
  std::string label;
  std::shared_ptr<Counter> counter;
};
BOOST_DESCRIBE_STRUCT(Labelled, (), (label, counter))

struct Reason {
  std::int64_t value = 0;
};
BOOST_DESCRIBE_STRUCT(Reason, (), (value))

std::uint64_t thread_number() { return std::hash<std::thread::id>()(std::this_thread::get_id()); }

class Latch {
 public:
  void wait() {
    std::unique_lock lock(mutex_);
    ++waiting_;
    changed_.wait_for(lock, std::chrono::seconds(60), [this] { return permits_ > 0; });
    --permits_;
    --waiting_;
  }
  void open() {
    const std::lock_guard lock(mutex_);
    ++permits_;
    changed_.notify_all();
  }
  int waiting() const { return waiting_; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int permits_ = 0;
  std::atomic<int> waiting_ = 0;
} latch;

void linger() { latch.wait(); }

awaitable<std::int64_t> add_all(Counter& self, byname::Source<std::int64_t> amounts) {
  while (const auto amount = co_await amounts.read()) self.add(*amount);
  co_return self.value();
}

awaitable<void> running_totals(Counter& self, byname::Source<std::int64_t> amounts,
                               byname::Sink<std::int64_t> totals) {
  while (const auto amount = co_await amounts.read()) co_await totals.write(self.add(*amount));
}

void work_on_both(Counter& self, Counter& other) {
  self.work(50);
  other.work(50);
}

}  // namespace objects

template <>
struct byname::Describe<objects::Counter> {
  static void describe(Object<objects::Counter>& type) {
    using objects::Counter;
    using Function = std::function<std::int64_t(std::int64_t)>;
    type.name("test.Counter");
    type.doc("A number that lives in the server.");
    type.def("value", &Counter::value, "The number as it stands.")
        .def("add", &Counter::add, arg("amount") = 1, "Adds to it, and gives the sum.")
        .def("work", &Counter::work, arg("micros"))
        .def("wait", [](Counter&) { objects::latch.wait(); })
        .def("thread", [](Counter&) { return objects::thread_number(); })
        .def(
            "child",
            [](const Counter& self, std::string label) {
              return Counter(self.value(), std::move(label));
            },
            arg("label") = "")
        .def(
            "clone", [](const Counter& self) { return Counter(self.value()); }, independent)
        .def(
            "itself", [](Counter& self) -> Counter& { return self; }, borrowed)
        .def("fail", [](Counter&) -> Counter { throw Error(Code::aborted, "no child"); })
        .def(
            "absorb", [](Counter& self, const Counter& other) { return self.add(other.value()); },
            arg("other"))
        .def("work_on_both", &objects::work_on_both, arg("other"))
        .def(
            "work_on_both_later",
            [](Counter& self, Counter& other) -> objects::awaitable<void> {
              for (int step = 0; step < 2; ++step) {
                objects::work_on_both(self, other);
                co_await boost::asio::post(co_await boost::asio::this_coro::executor,
                                           boost::asio::use_awaitable);
              }
            },
            arg("other"))
        .def(
            "count",
            [](Counter& self, int times, Writer<std::int64_t>& out) {
              for (int i = 0; i < times && out.write(self.add(1)); ++i) {
              }
            },
            arg("times"))
        .def("work_with_shared",
             [](Counter& self) {
               self.work(200);
               objects::served->call("test.Shared.ping", {}).check();
             })
        .def("add_all", &objects::add_all)
        .def("running_totals", &objects::running_totals)
        .def(
            "apply", [](Counter& self, const Function& function) { return function(self.value()); },
            arg("function"))
        .def(
            "keep", [](Counter& self, Function function) { self.kept = std::move(function); },
            arg("function"))
        .def("apply_kept", [](Counter& self) { return self.kept(self.value()); })
        .def("refuse", [](Counter& self, Context& call) {
          call.add_trailer("x-seen", call.metadata("x-sent").value_or(""));
          throw Error(Code::aborted, "refused").detail(objects::Reason{self.value()});
        });
  }
};

template <>
struct byname::Describe<objects::Tally> {
  static void describe(Object<objects::Tally>& type) {
    type.name("test.Tally");
    type.base<objects::Counter>().def("tick", [](objects::Tally& self) { return self.add(1); });
  }
};

template <>
struct byname::Describe<objects::Note> {
  static void describe(Object<objects::Note>& type) {
    type.name("test.Note");
    type.property("text", &objects::Note::text)
        .def(
            "counter", [](objects::Note& self) { return &self.counter; }, borrowed)
        .def(
            "frozen",
            [](const objects::Note& self) -> const objects::Counter& { return self.counter; },
            borrowed);
  }
};

namespace objects {

using byname::arg;
using Shared = std::shared_ptr<Counter>;

byname::Functions makers() {
  const auto make = [](std::int64_t start, std::string label) {
    return Counter(start, std::move(label));
  };
  return byname::Functions()
      .def("make", make, arg("start") = 0, arg("label") = "", "Makes a counter.")
      .def("make_independent", make, arg("start") = 0, arg("label") = "", byname::independent)
      .def("make_secret", make, arg("start") = 0, arg("label") = "", byname::role("admin"))
      .def(
          "make_unique", [](bool null) { return null ? nullptr : std::make_unique<Counter>(); },
          arg("null") = false)
      .def("make_after_wait",
           [] {
             latch.wait();
             return Counter();
           })
      .def(
          "make_many", [](std::size_t count) { return std::vector<Counter>(count); }, arg("count"))
      .def(
          "make_labelled",
          [](const std::vector<std::string>& labels) {
            std::map<std::string, Labelled> made;
            for (const std::string& label : labels)
              made[label] = {label, std::make_shared<Counter>()};
            return made;
          },
          arg("labels"))
      .def("make_unsendable",
           [] { return std::pair(std::make_shared<Counter>(), std::string("\xff")); })
      .def(
          "make_with_text",
          [](std::size_t bytes) {
            return std::pair(std::make_shared<Counter>(), std::string(bytes, 'x'));
          },
          arg("bytes"))
      .def(
          "make_stream",
          [](int count, byname::Writer<Shared>& out) {
            for (int i = 0; i < count && out.write(std::make_shared<Counter>(i)); ++i) {
            }
          },
          arg("count"))
      .def(
          "make_from",
          [](Counter& source, std::string label) {
            return Counter(source.value(), std::move(label));
          },
          arg("source"), arg("label") = "")
      .def(
          "same", [](Shared counter) { return counter; }, arg("counter"), byname::independent)
      .def(
          "weigh", [](const std::set<std::pair<double, Shared>>& all) { return all.size(); },
          arg("all"))
      .def("tally", [] { return Tally(); })
      .def(
          "note", [](std::string text) { return Note{std::move(text), Counter()}; }, arg("text"))
      .def(
          "value_or",
          [](const Counter* counter) { return counter != nullptr ? counter->value() : -1; },
          arg("counter") = nullptr)
      .def(
          "sum",
          [](const std::vector<Labelled>& all) {
            std::int64_t sum = 0;
            for (const Labelled& one : all) sum += one.counter ? one.counter->value() : 0;
            return sum;
          },
          arg("all"));
}

byname::Functions callers_back() {
  const auto listeners = std::make_shared<std::vector<std::function<void(std::string)>>>();
  return byname::Functions()
      .def(
          "progress",
          [](int steps, const std::function<void(int, const std::string&)>& report,
             std::size_t bytes) {
            for (int step = 0; report && step < steps; ++step)
              report(step, std::string(bytes, 'x'));
            return steps;
          },
          arg("steps"), arg("report") = nullptr, arg("bytes") = 0)
      .def(
          "map",
          [](std::vector<std::int64_t> values,
             const std::function<std::int64_t(std::int64_t)>& function) {
            std::ranges::transform(values, values.begin(), function);
            return values;
          },
          arg("values"), arg("function"))
      .def(
          "visit",
          [](const std::function<bool(Shared)>& visitor) {
            return visitor(std::make_shared<Counter>(7));
          },
          arg("visitor"))
      .def(
          "subscribe",
          [listeners](std::function<void(std::string)> listener) {
            listeners->push_back(std::move(listener));
          },
          arg("listener"))
      .def("unsubscribe_all", [listeners] { listeners->clear(); })
      .def(
          "publish",
          [listeners](const std::string& text) {
            std::erase_if(*listeners, [&text](const auto& listener) {
              try {
                listener(text);
                return false;
              } catch (const byname::Error&) {
                return true;
              }
            });
            return listeners->size();
          },
          arg("text"), "Tells each listener, and gives how many are left.");
}

byname::Functions probes(byname::Registry& registry) {
  using byname::concurrent;
  return byname::Functions()
      .def(
          "alive", [] { return alive.load(); }, concurrent, "How many counters exist.")
      .def(
          "overlaps", [] { return overlaps.load(); }, concurrent)
      .def(
          "destroyed",
          [] {
            const std::lock_guard lock(log_mutex);
            return std::exchange(destroyed, {});
          },
          concurrent, "The labels of those destroyed since this was last asked, in order.")
      .def(
          "waiting", [] { return latch.waiting(); }, concurrent)
      .def(
          "open", [] { latch.open(); }, concurrent, "Lets one waiting call go on.")
      .def(
          "expose_notebook",
          [&registry] {
            registry.expose("test.Notebook",
                            std::make_shared<Note>(Note{"", Counter(0, "notebook")}),
                            byname::Class<Note>().def(
                                "counter", [](Note& self) -> Counter& { return self.counter; },
                                byname::borrowed));
          },
          concurrent)
      .def(
          "withdraw_notebook", [&registry] { return registry.withdraw("test.Notebook"); },
          concurrent);
}

/// Its own turn is taken in process by `Counter.work_with_shared`.
byname::Functions shared_worker() {
  return byname::Functions()
      .def("ping", [] { return 1; })
      .def("work_on", [](Counter& counter) { counter.work(50); }, arg("counter"));
}

byname::Functions one_maker() {
  return byname::Functions().def("make", [] { return Counter(); });
}

void expose_services(byname::Registry& registry) {
  registry.expose("test.Maker", makers());
  registry.expose("test.Callbacks", callers_back());
  registry.expose("test.Probe", probes(registry));
  const byname::Turn guarded;
  registry.expose(
      "test.Guarded",
      byname::Functions()
          .def(
              "ask", [](const std::function<int()>& function) { return function(); },
              arg("function"))
          .def(
              "is_free",
              [guarded] { return std::unique_lock(guarded, std::try_to_lock).owns_lock(); },
              byname::concurrent, byname::nonblocking),
      guarded);
  served = &registry;
  registry.expose("test.Shared", shared_worker());
  registry.expose("test.Pinned", one_maker(), byname::Turn::pinned());
  registry.expose("test.OtherPinned", one_maker(), byname::Turn::pinned());
}

bool all_is_well() { return alive == 0 && overlaps == 0; }

}  // namespace objects
