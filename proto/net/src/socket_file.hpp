#pragma once

#include <sys/types.h>

#include <filesystem>

namespace byname::detail {

/// The file of a Unix socket that listens. It is its owner's alone, and is removed with this.
class SocketFile {
 public:
  /// Has `socket` listen at `path`. A socket file that nobody listens on is replaced, and any other
  /// file is left alone. Throws `std::runtime_error` with the reason.
  SocketFile(int socket, const std::string& path);
  SocketFile(const SocketFile&) = delete;
  SocketFile& operator=(const SocketFile&) = delete;
  ~SocketFile();

 private:
  /// Absolute, since the process may change its directory.
  std::filesystem::path path_;
  ino_t inode_ = 0;
};

}  // namespace byname::detail
