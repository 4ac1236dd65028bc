#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <byname/net/carrier.hpp>
#include <byname/net/shared_link.hpp>
#include <cstring>

namespace byname::detail {
namespace {

/// The reader can begin on a large write after this much.
constexpr std::size_t bytes_per_publication = std::size_t{32} << 10U;

/// One byte, with room for one descriptor beside it.
struct DescriptorMessage {
  char byte = 0;
  iovec piece{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{nullptr, 0, &piece, 1, control.data(), CMSG_LEN(sizeof(int)), 0};
};

bool send_descriptor(int socket, const FileDescriptor& file) {
  DescriptorMessage message;
  cmsghdr* const rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_len = CMSG_LEN(sizeof(int));
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  const int number = file.get();
  std::memcpy(CMSG_DATA(rights), &number, sizeof number);
  return ::sendmsg(socket, &message.header, MSG_DONTWAIT | MSG_NOSIGNAL) == 1;
}

FileDescriptor receive_descriptor(int socket) {
  DescriptorMessage message;
  int number = -1;
  if (::recvmsg(socket, &message.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) == 1) {
    const cmsghdr* const rights = CMSG_FIRSTHDR(&message.header);
    if (rights != nullptr && rights->cmsg_type == SCM_RIGHTS) {
      std::memcpy(&number, CMSG_DATA(rights), sizeof number);
    }
  }
  return FileDescriptor(number);
}

/// Touching a page past the end of a file would kill this process.
bool keeps_size(const FileDescriptor& file, off_t size) {
  const int seals = fcntl(file.get(), F_GET_SEALS);
  struct stat facts{};
  return seals >= 0 && (seals & F_SEAL_SHRINK) != 0 && fstat(file.get(), &facts) == 0 &&
         facts.st_size == size;
}

}  // namespace

void SharedLink::Unmap::operator()(Memory* memory) const { munmap(memory, sizeof *memory); }

SharedLink::Mapping SharedLink::map(const FileDescriptor& file) {
  void* const address =
      mmap(nullptr, sizeof(Memory), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  return Mapping(address == MAP_FAILED ? nullptr : static_cast<Memory*>(address));
}

SharedLink::SharedLink(int socket, Mapping memory, Ring Memory::* in, Ring Memory::* out)
    : socket_(socket), memory_(std::move(memory)), in_((*memory_).*in), out_((*memory_).*out) {}

std::unique_ptr<SharedLink> SharedLink::grant(int socket) {
  const FileDescriptor file(memfd_create("byname", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || ftruncate(file.get(), sizeof(Memory)) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    return nullptr;
  }
  Mapping memory = map(file);
  if (!memory || !send_descriptor(socket, file)) return nullptr;
  return std::unique_ptr<SharedLink>(
      new SharedLink(socket, std::move(memory), &Memory::to_server, &Memory::to_client));
}

Result<std::unique_ptr<SharedLink>> SharedLink::request(int socket, Clock::time_point limit,
                                                        const Doorbell& stop) {
  const iovec piece{const_cast<char*>(greeting.data()), greeting.size()};
  write_socket(socket, {&piece, 1});
  std::array interests{pollfd{socket, POLLIN, 0}, stop.interest()};
  while (!await_events(interests, limit) && Clock::now() < limit) {
  }
  if (interests[0].revents == 0) {
    return Status(Code::unavailable, "the server did not answer in time");
  }
  const FileDescriptor file = receive_descriptor(socket);
  if (!file) {
    return Status(Code::unavailable,
                  "the server gave no shared memory; try unix: in place of shm:");
  }
  Mapping memory = keeps_size(file, sizeof(Memory)) ? map(file) : nullptr;
  if (!memory) return Status(Code::unavailable, "the server's shared memory cannot be used");
  return std::unique_ptr<SharedLink>(
      new SharedLink(socket, std::move(memory), &Memory::to_client, &Memory::to_server));
}

std::optional<std::size_t> SharedLink::read(std::span<char> space) {
  const std::optional<std::size_t> size = in_.read(space);
  if (!size) is_damaged_ = true;
  if (size == 0U) return has_ended_ ? std::nullopt : size;
  if (in_.owes_wake_up()) wake_peer();
  return size;
}

std::optional<std::size_t> SharedLink::write(std::span<const iovec> pieces) {
  if (has_ended_) return std::nullopt;
  std::size_t total = 0;
  std::size_t published = 0;
  std::string_view rest;
  // It stops after one ring's worth, or a quick reader would keep this thread from all else.
  while (total < Ring::capacity && !(rest.empty() && pieces.empty())) {
    if (rest.empty()) {
      rest = {static_cast<const char*>(pieces.front().iov_base), pieces.front().iov_len};
      pieces = pieces.subspan(1);
      continue;
    }
    const std::optional<std::size_t> size = out_.write(rest.substr(0, bytes_per_publication));
    if (!size) {
      is_damaged_ = true;
      return std::nullopt;
    }
    if (*size == 0) break;
    rest.remove_prefix(*size);
    total += *size;
    if (total - published >= bytes_per_publication) {
      publish();
      published = total;
    }
  }
  if (total > published) publish();
  return total;
}

void SharedLink::publish() {
  out_.publish();
  if (out_.owes_wake_up()) wake_peer();
}

// If the socket is full, it is readable already. If it is broken, `take_wake_ups` will say so.
void SharedLink::wake_peer() const { ::send(socket_, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL); }

bool SharedLink::take_wake_ups() {
  std::array<char, 64> wake_ups{};
  if (!read_socket(socket_, wake_ups)) has_ended_ = true;
  return !has_ended_;
}

}  // namespace byname::detail
