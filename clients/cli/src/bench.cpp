#include <fmt/format.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>

#include "commands.hpp"
#include "json_text.hpp"
#include "latencies.hpp"
#include "terminal.hpp"
#include "words.hpp"

namespace byname::cli {
namespace {

using Clock = std::chrono::steady_clock;

struct Figures {
  std::uint64_t calls = 0;
  std::uint64_t failures = 0;
  double calls_per_second = 0;
  double p50_us = 0;
  double p90_us = 0;
  double p99_us = 0;
  double max_us = 0;
};
BOOST_DESCRIBE_STRUCT(Figures, (),
                      (calls, failures, calls_per_second, p50_us, p90_us, p99_us, max_us))

struct Comparison {
  Figures by_name;
  Figures by_handle;
};
BOOST_DESCRIBE_STRUCT(Comparison, (), (by_name, by_handle))

/// Keeps a number of calls in flight: each that ends starts the next.
class Run {
 public:
  Run(const Load& load, std::function<Future<Json>()> start)
      : load_(load), start_(std::move(start)) {}

  /// Keeps the first failure in `failure`.
  Figures measure(std::string_view label, Status& failure) {
    std::unique_lock lock(mutex_);
    for (std::uint32_t i = 0; i < load_.in_flight && may_start(began_); ++i) launch(lock);
    const bool shows_progress = isatty(STDERR_FILENO) != 0;
    const auto all_ended = [this] { return latencies_.count() == started_; };
    while (!ended_.wait_for(lock, std::chrono::milliseconds(200), all_ended)) {
      if (!shows_progress) continue;
      const Figures so_far = figures();
      lock.unlock();
      fmt::print(stderr, "\r\x1b[K{}: {} calls, {:.0f} a second", label, so_far.calls,
                 so_far.calls_per_second);
      lock.lock();
    }
    if (shows_progress) fmt::print(stderr, "\r\x1b[K");
    if (failure.ok()) failure = first_failure_;
    return figures();
  }

 private:
  bool may_start(Clock::time_point now) const {
    return now - began_ < load_.duration && (load_.calls == 0 || started_ < load_.calls);
  }

  void launch(std::unique_lock<std::mutex>& lock) {
    ++started_;
    lock.unlock();
    const Clock::time_point sent = Clock::now();
    start_().then([this, sent](const Future<Json>& call) { record(sent, call.status()); });
    lock.lock();
  }

  void record(Clock::time_point sent, const Status& status) {
    const Clock::time_point now = Clock::now();
    std::unique_lock lock(mutex_);
    if (!status.ok() && failures_++ == 0) first_failure_ = status;
    // The next is counted first, so that the run never looks finished in between.
    if (may_start(now)) launch(lock);
    latencies_.add(now - sent);
    if (latencies_.count() == started_) ended_.notify_one();
  }

  Figures figures() const {
    const auto micros = [this](double share) {
      return std::chrono::duration<double, std::micro>(latencies_.percentile(share)).count();
    };
    const double seconds = std::chrono::duration<double>(Clock::now() - began_).count();
    const std::uint64_t calls = latencies_.count();
    return {calls,       failures_,   static_cast<double>(calls - failures_) / seconds,
            micros(0.5), micros(0.9), micros(0.99),
            micros(1)};
  }

  const Load& load_;
  const std::function<Future<Json>()> start_;
  const Clock::time_point began_ = Clock::now();
  std::mutex mutex_;
  std::condition_variable ended_;
  std::uint64_t started_ = 0;
  std::uint64_t failures_ = 0;
  Status first_failure_;
  Latencies latencies_;
};

void print_comparison(const Comparison& result) {
  print_line(fmt::format("{:16}{:>12}{:>12}", "", "by name", "by handle"));
  const auto row = [&](std::string_view label, auto figure) {
    print_line(fmt::format("{:16}{:12.0f}{:12.0f}", label,
                           static_cast<double>(result.by_name.*figure),
                           static_cast<double>(result.by_handle.*figure)));
  };
  row("calls", &Figures::calls);
  row("failures", &Figures::failures);
  row("calls a second", &Figures::calls_per_second);
  row("median, µs", &Figures::p50_us);
  row("p90, µs", &Figures::p90_us);
  row("p99, µs", &Figures::p99_us);
  row("longest, µs", &Figures::max_us);
}

}  // namespace

void bench(const Client& client, const std::string& name, const Input& input, const Load& load,
           Style style) {
  const v1::MethodInfo method = client.describe({name}).method;
  if (method.client_streaming || method.server_streaming) {
    throw std::invalid_argument(name + " streams; bench measures calls with one reply");
  }
  const Json arguments = read_arguments(method, input);
  const auto handle = client.resolve<Json(Json)>(name);
  const auto by_name = [&] { return client.call_async<Json>(name, arguments); };
  // One call ahead shows a mistake once, and keeps connecting out of the figures.
  by_name().get();

  Status failure;
  const Comparison result{
      Run(load, by_name).measure("by name", failure),
      Run(load, [&] { return handle.async(arguments); }).measure("by handle", failure)};
  if (style == Style::json) {
    print_line(to_json(result));
  } else {
    print_comparison(result);
  }
  failure.check();
}

}  // namespace byname::cli
