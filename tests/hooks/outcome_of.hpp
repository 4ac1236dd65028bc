#pragma once

#include <byname/reflection/status.hpp>
#include <functional>

/// The `Error` that `action` throws, or success.
inline byname::Status outcome_of(const std::function<void()>& action) {
  try {
    action();
    return {};
  } catch (const byname::Error& error) {
    return error;
  }
}
