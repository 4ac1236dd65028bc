#pragma once

#include <boost/intrusive/list.hpp>
#include <future>
#include <span>

#include "net/connection.hpp"

namespace byname::detail {

class Pacer;
struct Reactor;

/// One I/O thread: an `io_context`, a lane and the connections that feed it.
class Loop final : private LaneDriver {
 public:
  explicit Loop(Pipeline& pipeline);
  /// Closes every connection, and waits until no method runs for this loop.
  ~Loop();

  /// From any thread: runs `work` on the loop.
  void post(std::function<void()> work);

  // On the loop.

  Lane& lane() { return lane_; }
  boost::asio::io_context& context() override;
  /// Where every connection reads to, so that an idle one holds no buffer.
  std::span<char> read_space() { return {read_space_.get(), read_size}; }
  /// Takes over an accepted socket.
  void adopt(int socket, Site& site, bool surplus);
  /// Asks each connection, and any that comes later, to finish its calls and close.
  void drain();
  void close_all();
  /// Closes the connections whose client certificates these settings do not accept.
  void check_trust(const TlsContext& context);

 private:
  static constexpr std::size_t read_size = std::size_t{256} << 10U;

  void run();
  /// Runs a round's worth of the handlers that are ready. False if there may be more.
  bool poll();
  void wait(Rest rest, Pacer& pacer);
  void wake() override;
  void wake_at(Clock::time_point time) override;
  Relief* relief() override;

  Lane lane_;
  std::unique_ptr<Reactor> reactor_;
  std::unique_ptr<char[]> read_space_;
  boost::intrusive::list<Connection, boost::intrusive::constant_time_size<false>> connections_;
  bool draining_ = false;
  bool stopping_ = false;
  std::shared_ptr<Relief> relief_;
  bool has_standby_ = false;
  /// Its threads are detached, because the one that ends the loop need not be the one that began
  /// it.
  std::promise<void> ended_;
};

}  // namespace byname::detail
