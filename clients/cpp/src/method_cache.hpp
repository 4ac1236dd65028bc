#pragma once

#include <list>
#include <map>

#include "target.hpp"

namespace byname::detail::remote {

/// The methods that a client has called by name. Safe to share between threads.
class MethodCache {
 public:
  /// The kept target for a usage of the name, or null.
  std::shared_ptr<Target> find(std::string_view name, FunctionRef<bool(const Usage&)> is_it) const;
  /// Keeps a target for the usage, unless there is one by now. Older names make way for it. Throws
  /// `Error` if the usage does not fit.
  std::shared_ptr<Target> add(std::string_view name, v1::MethodInfo method, Usage usage);

 private:
  /// Views of the keys of `known_`, the oldest first.
  using Names = std::list<std::string_view>;

  struct Known {
    /// The parameters as first seen.
    std::vector<std::string> positions;
    std::vector<std::shared_ptr<Target>> targets;
    /// Its place in `resolved_` or `lapsed_`.
    Names::iterator place;
  };

  std::shared_ptr<Target> kept(std::string_view name, FunctionRef<bool(const Usage&)> is_it) const;
  void keep(std::string_view name, std::vector<std::string> positions,
            std::shared_ptr<Target> target);

  mutable std::mutex mutex_;
  std::map<std::string, Known, std::less<>> known_;
  /// The names that have targets, and those that have only positions.
  Names resolved_;
  Names lapsed_;
};

/// A target of the caller's own, which no cache has. Throws `Error` if the usage does not fit.
std::shared_ptr<Target> own_target(v1::MethodInfo method, Usage usage);

}  // namespace byname::detail::remote
