#pragma once

#include <benchmark/benchmark.h>

#include <array>
#include <boost/describe.hpp>
#include <string_view>

#include "reflection/wide_struct.hpp"

// The loops that byname and RTTR both run.

struct Order {
  std::int64_t id = 1, customer = 2, quantity = 3, unit_price = 4;
  std::int64_t discount = 5, tax = 6, created_at = 7, shipped_at = 8;
};
BOOST_DESCRIBE_STRUCT(Order, (),
                      (id, customer, quantity, unit_price, discount, tax, created_at, shipped_at))
constexpr std::array<std::string_view, 8> order_fields{
    "id", "customer", "quantity", "unit_price", "discount", "tax", "created_at", "shipped_at"};

/// Each iteration reads all the fields. The compiler may carry nothing from one read to the next.
template <class Read>
void read_fields(benchmark::State& state, const Read& read) {
  bool right = true;
  for (auto _ : state) {
    for (std::size_t index = 0; index < order_fields.size(); ++index) {
      benchmark::ClobberMemory();
      right &= read(index) == static_cast<std::int64_t>(index + 1);
    }
  }
  if (!right) state.SkipWithError("a field had the wrong value");
}

/// Each iteration also puts the tabs back, which costs both sides the same.
template <class Trim>
void trim_wide(benchmark::State& state, const Trim& trim) {
  Wide wide;
  for (auto _ : state) {
    wide.add_tabs();
    trim(wide);
  }
  if (!wide.is_trimmed()) state.SkipWithError("a string was not trimmed");
}
