#include <fmt/format.h>

#include <byname/call/interception.hpp>
#include <byname/dispatch/detail/binding.hpp>
#include <byname/execution/log.hpp>
#include <byname/reflection/names.hpp>

namespace byname::detail {
namespace {

std::string interceptor_of(const Context& call) {
  return fmt::format("an interceptor of {}", call.method());
}

}  // namespace

Status Interception::before(std::span<const Interceptor> interceptors, Context& call,
                            Value arguments) {
  try {
    for (const Interceptor& each : interceptors) {
      entered_ = interceptors.first(entered_.size() + 1);
      if (!each.before) continue;
      if (Status refusal = each.before(call, arguments); !refusal.ok()) return refusal;
    }
    return {};
  } catch (...) {
    return untranslated_status(interceptor_of(call), std::current_exception());
  }
}

void Interception::unwind(Context& call, const Status& outcome) {
  const std::span<const Interceptor> owed = std::exchange(entered_, {});
  for (auto each = owed.rbegin(); each != owed.rend(); ++each) {
    try {
      if (each->after) each->after(call, outcome);
    } catch (...) {
      log_hook_exception(interceptor_of(call));
    }
  }
}

void log_hook_exception(std::string_view hook) {
  try {
    throw;
  } catch (const std::exception& error) {
    log(Severity::error, fmt::format("{} threw {}", hook, quoted(error.what())));
  } catch (...) {
    log(Severity::error, fmt::format("{} threw something that is not a std::exception", hook));
  }
}

}  // namespace byname::detail
