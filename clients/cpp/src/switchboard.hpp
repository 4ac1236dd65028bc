#pragma once

#include <boost/container/small_vector.hpp>
#include <byname/client/detail/byte_channel.hpp>
#include <byname/net/poller.hpp>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "connector.hpp"

namespace byname::detail::remote {

/// A client's connections, and the threads that wait on them. There is no I/O thread: a caller
/// writes for itself, and one of those that wait reads for them all. Only connecting has a thread.
class Switchboard {
 public:
  /// Guards the switchboard and its streams.
  using Lock = std::unique_lock<std::mutex>;

  /// Wakes the threads that wait for some streams.
  class Signal final : public ClientStream::Observer {
   public:
    explicit Signal(Switchboard& board) : board_(board) {}
    void on_change() override;

   private:
    friend class Switchboard;

    Switchboard& board_;
    std::condition_variable changed_;
    /// For a thread that polls, and so holds no lock.
    std::atomic<bool> raised_ = false;
  };

  explicit Switchboard(ConnectionSettings settings);
  ~Switchboard();

  const ConnectionSettings& settings() const { return settings_; }
  /// For callers that wait for their own replies. The lock guards it.
  Poller& callers_poller() { return callers_poller_; }
  Lock lock() { return Lock(mutex_); }

  // These need the lock.

  bool connected() const { return !connections_.empty() && connections_.back()->takes_streams(); }
  /// Puts the stream on a connection, now or once there is one, or else ends it.
  void start(ClientStream& stream);
  /// Ends the stream if it has not ended. It may then be destroyed without the lock.
  void abort(ClientStream& stream, Status cause);
  /// Writes what streams have left to be written.
  void flush();
  /// Reads what has arrived, unless that was done a moment ago.
  void catch_up(Deadline now);
  /// Moves bytes until `done`, which only what `signal` observes can change; or false at `until`.
  bool wait(Lock& lock, Signal& signal, Poller& poller, Deadline until, FunctionRef<bool()> done);
  /// Waits for the signal, and leaves the sockets to others.
  static void rest(Lock& lock, Signal& signal, Deadline until);

 private:
  using Interests = boost::container::small_vector<pollfd, 4>;

  Interests interests() const;
  bool prepare_to_sleep();
  Deadline keepalive_due() const;
  void read_ready(const Interests& interests);
  /// Returns whether anything happened before `until`.
  bool poll(Lock& lock, Signal& signal, Deadline until);
  void sleep(Lock& lock, Signal& signal, Deadline until);
  void lead(Lock& lock, Signal& signal, Deadline until);
  void wake_leader();
  void dial(Deadline now);
  void on_dialed(Result<std::unique_ptr<ClientConnection>> outcome);

  const ConnectionSettings settings_;
  std::mutex mutex_;
  /// Only the last can take streams; the others are finishing theirs.
  std::vector<std::unique_ptr<ClientConnection>> connections_;
  Deadline read_at_;
  /// One thread at a time may.
  bool polling_ = false;
  Poller callers_poller_{Poller::Side::caller};

  /// The thread that sleeps on the sockets, and what it would wake for.
  std::atomic<Signal*> leader_ = nullptr;
  Interests watched_;
  Deadline watched_until_;
  Doorbell doorbell_;
  bool rung_ = false;
  /// The other threads that wait. One takes over when the leader leaves.
  std::vector<Signal*> followers_;

  /// Streams that wait for the connection that is being made.
  std::vector<ClientStream*> unplaced_;
  bool dialing_ = false;
  /// Until `next_dial_`, a stream fails at once as the last attempt to connect did.
  Status dial_failure_;
  Deadline next_dial_;
  std::chrono::milliseconds dial_pause_{0};
  Doorbell closing_;
  std::thread dialer_;
};

}  // namespace byname::detail::remote
