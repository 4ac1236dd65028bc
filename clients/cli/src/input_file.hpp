#pragma once

#include <string>
#include <string_view>

namespace byname::cli {

/// A file, or standard input for "-", read as it arrives. Failures are `std::invalid_argument`.
class InputFile {
 public:
  /// Far past the server's default limit on a message, which may have been raised.
  static constexpr std::size_t largest_value = std::size_t{256} << 20U;

  explicit InputFile(std::string path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// The next piece, valid until the next read; empty at the end.
  std::string_view read_some();
  std::string read_all();
  /// Refuses to go on once one value has grown to this size.
  void check_size(std::size_t size) const;

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  int descriptor_;
  std::string piece_ = std::string(64 << 10, '\0');
};

}  // namespace byname::cli
