#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>

struct Calculator {
  // noipa: the direct call is a real one too, about which the compiler assumes nothing.
#ifdef __clang__
  [[gnu::noinline]]
#else
  [[gnu::noipa]]
#endif
  std::int64_t add(std::int64_t a, std::int64_t b) const {
    return a + b;
  }
};

/// Times `add`, and checks the sum of its answers.
template <class Add>
[[gnu::flatten]] void time_adding(benchmark::State& state, const Add& add) {
  std::int64_t total = 0;
  std::int64_t next = 0;
  for ([[maybe_unused]] auto iteration : state) total += add(next++, 1);
  if (total != next * (next + 1) / 2) state.SkipWithError("a wrong sum");
}
