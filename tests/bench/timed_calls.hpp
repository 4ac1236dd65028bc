#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <functional>
#include <iostream>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

// What the load programs share, so that byname and its peers are timed alike.

namespace bench {

using Clock = std::chrono::steady_clock;

/// Each way of calling has the server add `addend` to its argument.
using Adder = std::function<std::int64_t(std::int64_t)>;
inline constexpr std::int64_t addend = 1000;

inline void check_sum(std::int64_t n, std::int64_t sum) {
  if (sum != n + addend) throw std::runtime_error("wrong sum");
}

inline Clock::time_point after_seconds(const char* seconds) {
  return Clock::now() + std::chrono::milliseconds(static_cast<int>(std::stod(seconds) * 1000));
}

/// Calls from this thread and `threads - 1` others. Prints the calls made, and in microseconds
/// their median, their p99 and this process's CPU time for each.
inline void time_blocking_calls(const Adder& add, int threads, Clock::time_point end) {
  check_sum(0, add(0));
  const auto call_until_end = [&add, end](std::vector<double>& micros) {
    Clock::time_point now = Clock::now();
    do {
      const auto n = static_cast<std::int64_t>(micros.size() % 200);
      check_sum(n, add(n));
      const Clock::time_point start = std::exchange(now, Clock::now());
      micros.push_back(std::chrono::duration<double, std::micro>(now - start).count());
    } while (now < end);
  };
  std::vector<double> all;
  std::vector<std::vector<double>> of_others(threads - 1);
  const std::clock_t cpu_before = std::clock();
  std::vector<std::jthread> others;
  for (std::vector<double>& micros : of_others)
    others.emplace_back(call_until_end, std::ref(micros));
  call_until_end(all);
  others.clear();
  const double cpu = static_cast<double>(std::clock() - cpu_before) * 1e6 / CLOCKS_PER_SEC;
  for (const std::vector<double>& micros : of_others) {
    all.insert(all.end(), micros.begin(), micros.end());
  }
  std::ranges::sort(all);
  std::cout << all.size() << ' ' << all[all.size() / 2] << ' ' << all[all.size() * 99 / 100] << ' '
            << cpu / static_cast<double>(all.size()) << '\n';
}

}  // namespace bench
