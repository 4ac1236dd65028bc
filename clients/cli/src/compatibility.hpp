#pragma once

#include <byname/schema/dispatcher.hpp>

namespace byname::cli {

/// A line for each change from `saved` to `current` that would break a client made for `saved`, in
/// protobuf or in JSON, with arguments by name or by position. Methods must carry their types.
std::vector<std::string> breaking_changes(const std::vector<v1::ServiceInfo>& saved,
                                          const std::vector<v1::ServiceInfo>& current);

}  // namespace byname::cli
