#pragma once

#include <fmt/format.h>

#include <byname/server/hooks.hpp>
#include <map>
#include <mutex>

#include "../trim_strings.hpp"

namespace examples {

inline std::string caller_name(const byname::Context& call) {
  return call.caller() != nullptr ? call.caller()->name : "";
}

/// Gives `write` a line for each call. It runs on I/O threads, so it must not block.
inline byname::Interceptor audit_log(std::function<void(const std::string&)> write) {
  return {
      .after = [write = std::move(write)](byname::Context& call, const byname::Status& outcome) {
        write(fmt::format(fmt::runtime("{:?} called {}: {}"), caller_name(call), call.method(),
                          byname::code_name(outcome.code())));
      }};
}

/// Lets each caller make so many calls in each period. Anonymous callers count as one.
inline byname::Interceptor rate_limit(std::size_t calls, std::chrono::seconds period) {
  struct Counts {
    std::mutex mutex;
    std::chrono::steady_clock::time_point period_end;
    std::map<std::string, std::size_t> by_caller;
  };
  return {.before = [=, counts = std::make_shared<Counts>()](byname::Context& call, byname::Value) {
    const std::lock_guard lock(counts->mutex);
    if (const auto now = std::chrono::steady_clock::now(); now >= counts->period_end) {
      counts->by_caller.clear();
      counts->period_end = now + period;
    }
    if (++counts->by_caller[caller_name(call)] <= calls) return byname::Status();
    call.add_trailer("retry-after", std::to_string(period.count()));
    return byname::Status(byname::Code::resource_exhausted, "too many calls");
  }};
}

/// Trims white space from every string among the arguments, however deep it lies.
inline byname::Interceptor trim_arguments() {
  return {.before = [](byname::Context&, byname::Value arguments) {
    trim_strings(arguments);
    return byname::Status();
  }};
}

}  // namespace examples
