#pragma once

#include <byname/net/loop.hpp>
#include <byname/net/socket.hpp>
#include <byname/net/write_queue.hpp>

namespace byname::detail {

class TlsContext;
class TlsStream;

/// What is spoken on one connection. It is destroyed when the connection closes, and never from
/// within one of its own functions.
class Protocol {
 public:
  virtual ~Protocol() = default;

  /// The bytes are valid only during the call.
  virtual void on_data(std::string_view bytes) = 0;
  /// The peer will send no more. It may still be reading.
  virtual void on_end() = 0;
  /// All earlier output has left: write more now, if there is any.
  virtual void on_writable() = 0;
};

/// Moves bytes between a socket and a protocol, on one loop.
class Connection final : private Socket::Observer, private Watch, private Task, private Timer {
 public:
  class Owner {
   public:
    /// The protocol that these first bytes begin; null while that cannot be told.
    virtual std::unique_ptr<Protocol> choose_protocol(std::string_view first_bytes) = 0;
    /// After the protocol has had them.
    virtual void on_read(std::size_t bytes) = 0;
    virtual void on_written(std::size_t bytes) = 0;
    /// So much output is waiting now.
    virtual void on_unsent(std::size_t bytes) = 0;
    virtual void on_tls_failure() = 0;
    /// At the end of the round in which it closed, with its protocol gone. It may be destroyed now.
    virtual void on_closed() = 0;

   protected:
    ~Owner() = default;
  };

  /// Takes over `socket`, which has been accepted. With no `tls` it speaks in the clear.
  Connection(Loop& loop, int socket, std::shared_ptr<const TlsContext> tls, Owner& owner);
  ~Connection();

  Loop& loop() const { return loop_; }
  Socket& socket() { return socket_; }
  /// Null in the clear.
  const TlsStream* tls() const { return tls_.get(); }
  /// Null until it has been chosen, and once all has been written.
  Protocol* protocol() const { return protocol_.get(); }
  bool is_open() const { return phase_ == Phase::open; }
  /// Whether it has nothing more to write, and is about to close.
  bool is_over() const { return phase_ >= Phase::lingering; }
  /// When the peer last sent something, or made room in a full socket.
  Clock::time_point last_heard() const { return last_heard_; }
  /// Whether the peer has been seen to read slowly. Output is then best made a little at a time.
  bool is_slow() const { return slow_; }

  /// Call `flush_soon` after adding to it, unless from `Protocol::on_writable`.
  WriteQueue& output() { return output_; }
  /// At the end of the round: writes the output, then asks the protocol for more.
  void flush_soon();
  /// Tells the owner of the output now, and not only once it has been tried.
  void report_output() { owner_.on_unsent(output_.size()); }

  void pause_reading() { paused_ = true; }
  void resume_reading();

  /// Closes once the output has left, in a way that lets the peer read it all.
  void close_after_writing();
  void close();

 private:
  enum class Phase : std::uint8_t { open, finishing, lingering, closed };

  void on_readable() override;
  void on_writable() override;
  bool look() override;
  bool is_in_memory() const override { return socket_.shares_memory(); }
  void await_input() override;
  bool wants_input() const;
  void on_peer_ended();
  void receive(std::string_view bytes);
  /// The deferred task: flushes, or ends a closed connection.
  void run() override;
  void flush();
  void linger();
  void expire() override { close(); }

  Loop& loop_;
  Owner& owner_;
  Socket socket_;
  /// If set, bytes go through it to the socket.
  std::unique_ptr<TlsStream> tls_;
  /// The first bytes, while they do not yet show the protocol.
  Buffer opening_;
  WriteQueue output_;
  Phase phase_ = Phase::open;
  bool deferred_ = false;
  bool paused_ = false;
  bool peer_ended_ = false;
  bool slow_ = false;
  Clock::time_point last_heard_;
  std::optional<Clock::time_point> full_since_;
  std::unique_ptr<Protocol> protocol_;
};

}  // namespace byname::detail
