#pragma once

#include <boost/json/src.hpp>
#include <cstdio>
#include <optional>

// Boost.JSON as a second opinion on what is JSON. Include this once in a program.

namespace byname::testing {

inline std::optional<boost::json::value> reference_parse(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  boost::json::parse_options options;
  options.max_depth = 200;
  boost::json::error_code error;
  // Boost.JSON rounds a long number differently if it lies near the end of its input.
  const std::string padded = std::string(text) + std::string(64, ' ');
  boost::json::value value = boost::json::parse(padded, error, {}, options);
  // A number of any size is JSON, but Boost.JSON stops at one with a huge exponent.
  if (error == boost::json::error::exponent_overflow) throw std::overflow_error("no opinion");
  return error ? std::nullopt : std::optional(std::move(value));
}

inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::printf("It is false that %s\n", claim);
  std::fflush(stdout);
  std::abort();
}

/// Runs `check` on the input, unless Boost.JSON turns out to have no opinion of it.
inline int run_check(const std::uint8_t* data, std::size_t size, void (*check)(std::string_view)) {
  try {
    check({reinterpret_cast<const char*>(data), size});
    return 0;
  } catch (const std::overflow_error&) {
    return -1;
  }
}

}  // namespace byname::testing
