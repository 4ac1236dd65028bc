#pragma once

#include <mutex>

#include "usage_binding.hpp"

namespace byname::detail::remote {

/// The names of a method's parameters, in order.
std::vector<std::string> parameter_names(const v1::MethodInfo& method);

/// One usage of one method, which follows the method through changes of its signature. Safe to
/// share between threads.
class Target {
 public:
  /// Arguments by position go to `positions`, for good. Without `by_id`, calls carry the name and
  /// accept any signature. Throws `Error` if the usage does not fit.
  Target(v1::MethodInfo method, Usage usage, std::vector<std::string> positions, bool by_id);

  const Usage& usage() const { return usage_; }
  std::shared_ptr<const UsageBinding> binding() const;

  /// Follows the method as it is now. Throws `Error` if the usage no longer fits.
  std::shared_ptr<const UsageBinding> rebind(v1::MethodInfo method);

 private:
  std::shared_ptr<const UsageBinding> bind(v1::MethodInfo method) const;

  const Usage usage_;
  const std::vector<std::string> positions_;
  const bool by_id_;
  mutable std::mutex mutex_;
  std::shared_ptr<const UsageBinding> binding_;
};

}  // namespace byname::detail::remote
