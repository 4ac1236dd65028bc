#pragma once

#include <gmock/gmock.h>

#include <byname/testing.hpp>
#include <iostream>
#include <sstream>

/// A call's result in JSON, or its failure as "CODE: text".
inline std::string answer(const byname::Client& client, std::string_view method,
                          std::string arguments = "[]") {
  try {
    return client.call<byname::Json>(method, byname::Json{std::move(arguments)}).text;
  } catch (const byname::Error& error) {
    return std::string(byname::code_name(error.code())) + ": " + error.what();
  }
}

/// The same from a server that lasts for this one call.
inline std::string answer(byname::Registry& registry, std::string_view method,
                          std::string arguments = "[]") {
  return answer(byname::TestServer(registry).client(), method, std::move(arguments));
}

/// Collects what goes to `std::cout` while it lives.
class Printed {
 public:
  Printed() : before_(std::cout.rdbuf(text_.rdbuf())) {}
  ~Printed() { std::cout.rdbuf(before_); }

  std::string text() const { return text_.str(); }

 private:
  std::ostringstream text_;
  std::streambuf* before_;
};
