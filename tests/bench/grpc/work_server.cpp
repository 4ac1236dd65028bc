// The benchmarks' byname server. bench.Work has default threading, and bench.Inline is concurrent
// and nonblocking. A number among the arguments registers that many more methods.

#include <byname/async.hpp>
// After byname's header, which has the include that Asio 1.81 lacks.
#include <boost/asio/steady_timer.hpp>
#include <thread>

#include "bench/workloads.hpp"

namespace {

namespace asio = boost::asio;

class Work {
 public:
  std::int64_t add(std::int64_t a, std::int64_t b) const { return a + b; }

  template <class T>
  T echo(T value) const {
    return value;
  }

  asio::awaitable<void> stream_items(int count, byname::Sink<work::Item> out) const {
    for (int n = 0; n < count; ++n) {
      const work::Item item = work::sample_item(n);
      co_await out.write(item);
    }
  }

  void write_items(int count, byname::Writer<work::Item>& out) const {
    for (int n = 0; n < count && out.write(work::sample_item(n));) ++n;
  }

  void spin() const { compute_for(std::chrono::milliseconds(1)); }

  std::int64_t add_computing(std::int64_t a, std::int64_t b) const {
    compute_for(std::chrono::microseconds(200));
    return a + b;
  }

  std::int64_t add_sleeping(std::int64_t a, std::int64_t b) const {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    return a + b;
  }

  /// Of this thread's CPU time, however the core is shared.
  static void compute_for(std::chrono::nanoseconds length) {
    const auto used = [] {
      timespec time{};
      clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
      return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
    };
    for (const auto end = used() + length; used() < end;) {
    }
  }

  asio::awaitable<void> wait() const {
    asio::steady_timer timer(co_await asio::this_coro::executor, std::chrono::minutes(1));
    co_await timer.async_wait(asio::use_awaitable);
  }
};

}  // namespace

int main(int argc, char** argv) {
  using byname::arg;
  byname::Options options;
  const std::vector<std::string> extra = options.parse(argc, argv);

  byname::Registry registry;
  registry.expose("bench.Work", std::make_shared<Work>(),
                  byname::Class<Work>()
                      .def("add", &Work::add, arg("a"), arg("b"))
                      .def("echo_scalars", &Work::echo<work::Scalars>, arg("value"))
                      .def("echo_text", &Work::echo<work::Text>, arg("value"))
                      .def("echo_order", &Work::echo<work::Order>, arg("value"))
                      .def("echo_items", &Work::echo<work::Items>, arg("value"))
                      .def("echo_counts", &Work::echo<work::Counts>, arg("value"))
                      .def("echo_doubles", &Work::echo<work::Doubles>, arg("value"))
                      .def("echo_blob", &Work::echo<work::Blob>, arg("value"))
                      .def("stream_items", &Work::stream_items, arg("count"))
                      .def("write_items", &Work::write_items, arg("count"))
                      .def("add_computing", &Work::add_computing, arg("a"), arg("b"))
                      .def("spin", &Work::spin)
                      .def("wait", &Work::wait));
  registry.expose("bench.Inline", std::make_shared<Work>(),
                  byname::Class<Work>().def("add", &Work::add, arg("a"), arg("b"),
                                            byname::concurrent, byname::nonblocking));
  registry.expose("bench.Disk", std::make_shared<Work>(),
                  byname::Class<Work>().def("add", &Work::add_sleeping, arg("a"), arg("b"),
                                            byname::concurrent));
  // The peer's own method, so that a generated stub can call this server too.
  registry.expose(
      "peer.Work", std::make_shared<Work>(),
      byname::Class<Work>().def("Add", &Work::add, arg("a").number(1), arg("b").number(2)));
  if (!extra.empty()) {
    byname::Class<Work> many;
    for (int n = std::stoi(extra.front()); n-- > 0;) {
      many.def("add" + std::to_string(n), &Work::add, arg("a"), arg("b"));
    }
    registry.expose("bench.Many", std::make_shared<Work>(), many);
  }
  return byname::serve(registry, options);
}
