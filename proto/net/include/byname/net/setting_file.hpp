#pragma once

#include <string>
#include <string_view>

namespace byname::detail {

/// A file that a flag names, read whole.
class SettingFile {
 public:
  /// Throws `std::runtime_error` if it cannot be read.
  SettingFile(std::string_view flag, const std::string& path);

  const std::string& text() const { return text_; }
  /// Throws `std::runtime_error` with the flag, the path and `fault`.
  [[noreturn]] void refuse(std::string_view fault) const;

 private:
  std::string label_;
  std::string text_;
};

}  // namespace byname::detail
