#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace byname::detail {

/// A file's contents, through a descriptor that no child process inherits. Reading stops soon after
/// `most_bytes`. If the file cannot be read, `errno` says why.
std::optional<std::string> read_file(const std::string& path, std::size_t most_bytes = SIZE_MAX);

}  // namespace byname::detail
