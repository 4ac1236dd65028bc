#pragma once

#include <byname/dispatch/detail/catalog.hpp>

namespace byname::mcp {

/// Finds the method behind a tool's shortened name. Thread-safe.
class LongNames {
 public:
  explicit LongNames(const detail::Catalog& catalog) : catalog_(catalog) {}

  /// The first use reads every service, and later ones only those that have changed.
  std::optional<std::string> method_of(std::string_view tool);

 private:
  void catch_up();
  void add(const detail::Service& service);

  const detail::Catalog& catalog_;
  std::mutex mutex_;
  std::optional<std::uint64_t> generation_;
  std::map<std::string, std::string, std::less<>> methods_;
  std::multimap<std::string, std::string> tools_of_service_;
};

}  // namespace byname::mcp
