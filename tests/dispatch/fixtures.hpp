#pragma once

#include <gmock/gmock.h>

#include <byname/dispatch.hpp>
#include <thread>

namespace byname {

using ::testing::HasSubstr;
using Add = std::int64_t(std::int64_t, std::int64_t);

struct Adder {
  std::int64_t bias = 0;
  std::int64_t add(std::int64_t a, std::int64_t b) const noexcept { return a + b + bias; }
};

struct Labelled {
  virtual ~Labelled() = default;
  virtual std::string label() const { return "base"; }
};

inline Class<Adder> adder_class() {
  return Class<Adder>()
      .def("add", &Adder::add, arg("a"), arg("b") = 10, concurrent)
      .def("add_in_turn", &Adder::add, arg("a"), arg("b") = 10);
}

/// Waits up to ten seconds.
inline bool eventually(FunctionRef<bool()> condition) {
  for (int i = 0; i < 10'000 && !condition(); ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return condition();
}

/// The text of the exception that `action` throws.
inline std::string thrown_by(FunctionRef<void()> action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace byname
