#include "socket_file.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace byname::detail {
namespace {

/// Zero if there is no such file.
ino_t inode_of(const std::filesystem::path& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

bool nobody_listens(const sockaddr_un& address) {
  const int probe = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const bool refused =
      ::connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
      errno == ECONNREFUSED;
  ::close(probe);
  return refused;
}

}  // namespace

SocketFile::SocketFile(int socket, const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  if (path.empty() || path.size() >= sizeof address.sun_path) {
    throw std::runtime_error("a socket's path must have from 1 to " +
                             std::to_string(sizeof address.sun_path - 1) + " bytes");
  }
  path.copy(address.sun_path, path.size());
  path_ = std::filesystem::absolute(path);
  if (const auto status = std::filesystem::symlink_status(path_); exists(status)) {
    if (!is_socket(status)) throw std::runtime_error("a file that is no socket has that path");
    if (nobody_listens(address)) ::unlink(path_.c_str());
  }
  // The file takes the socket's mode, so there is no moment at which others may connect.
  if (::fchmod(socket, S_IRUSR | S_IWUSR) != 0 ||
      ::bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(socket, SOMAXCONN) != 0) {
    throw std::runtime_error(std::generic_category().message(errno));
  }
  inode_ = inode_of(path_);
}

/// Another server may have taken the path since.
SocketFile::~SocketFile() {
  if (inode_of(path_) == inode_) ::unlink(path_.c_str());
}

}  // namespace byname::detail
