#pragma once

#include <sys/uio.h>

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace boost::asio {
class io_context;
}

namespace byname::detail {

/// A connected TCP socket that never blocks. It keeps Asio out of the code above it.
class Socket {
 public:
  class Observer {
   public:
    virtual void on_readable() = 0;
    virtual void on_writable() = 0;

   protected:
    ~Observer() = default;
  };

  /// Takes over `descriptor`. The observer hears nothing once this is destroyed.
  Socket(boost::asio::io_context& context, int descriptor, Observer& observer);
  ~Socket();

  std::string peer_address() const;

  /// The bytes moved: 0 if the socket is not ready, and nothing at its end or on a failure.
  std::optional<std::size_t> read(std::span<char> space);
  std::optional<std::size_t> write(std::span<const iovec> pieces);
  void end_writing();
  bool has_input() const;
  /// What waits in the kernel cannot be overtaken by a later reply or a ping. Keeping that small
  /// costs a fast link a third more processor time.
  void keep_little_unsent();
  /// Has the kernel ask a peer that is silent for this long whether its host is still there.
  void probe_after(std::chrono::milliseconds silence);

  /// Each calls the observer once, however often it is asked.
  void await_readable();
  void await_writable();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace byname::detail
