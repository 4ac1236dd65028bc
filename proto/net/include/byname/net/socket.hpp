#pragma once

#include <byname/net/carrier.hpp>
#include <chrono>
#include <cstdint>
#include <memory>

namespace boost::asio {
class io_context;
}

namespace byname::detail {

/// An accepted socket that never blocks. It keeps Asio out of the code above it. If the peer's
/// first bytes ask for a `SharedLink`, all later ones go through that.
class Socket final : public Carrier {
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

  std::string peer_address() const override;

  std::optional<std::size_t> read(std::span<char> space) override;
  std::optional<std::size_t> write(std::span<const iovec> pieces) override;
  void end_writing();
  bool has_input() const;
  std::uint64_t bytes_read() const { return bytes_read_; }
  bool shares_memory() const;
  /// What waits in the kernel cannot be overtaken by a later reply or a ping. Keeping that small
  /// costs a fast link a third more processor time.
  void keep_little_unsent();
  /// Has the kernel ask a peer that is silent for this long whether its host is still there.
  void probe_after(std::chrono::milliseconds silence);

  /// Each calls the observer once, however often it is asked.
  void await_readable();
  void await_writable() override;

 private:
  struct State;

  bool is_request_for_link(std::string_view first_bytes) const;

  std::shared_ptr<State> state_;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace byname::detail
