#pragma once

#include <boost/intrusive/list_hook.hpp>

#include "budget/share.hpp"
#include "net/site.hpp"
#include "net/socket.hpp"
#include "net/write_queue.hpp"
#include "pipeline/lane.hpp"

namespace byname::detail {

class Loop;
class TlsContext;
class TlsStream;

/// One accepted connection: it moves bytes between its socket and its protocol, and times the peer
/// out. It owns itself, and goes at the end of the round in which it is closed.
class Connection final : public boost::intrusive::list_base_hook<
                             boost::intrusive::link_mode<boost::intrusive::auto_unlink>>,
                         private Socket::Observer,
                         private Task,
                         private Timer {
 public:
  Connection(Loop& loop, Site& site, int socket, bool surplus);

  Lane& lane() const { return lane_; }
  const Site& site() const { return site_; }
  const std::shared_ptr<const Peer>& peer() const { return peer_; }
  Share& share() const { return unsent_.share(); }

  /// Call `flush_soon` after adding to it, unless from `Protocol::on_writable`.
  WriteQueue& output() { return output_; }
  /// At the end of the round: writes the output, then asks the protocol for more.
  void flush_soon();
  /// Counts the output as held now, and not only once it has been tried.
  void count_output() { unsent_.set(output_.size()); }
  /// Whether the last write found the socket full.
  bool backed_up() const { return backed_up_; }

  /// A request has begun or ended, so the idle and stall timeouts start again.
  void note_progress() { last_progress_ = lane_.now(); }

  void pause_reading() { paused_ = true; }
  void resume_reading();

  /// Closes unless the peer's certificate is good under these new settings too.
  void check_trust(const TlsContext& context);
  void drain();
  /// Closes once the output has left, in a way that lets the peer read it all.
  void close_after_writing();
  void close();

 private:
  enum class Phase : std::uint8_t { open, finishing, lingering, closed };

  ~Connection();
  void on_readable() override;
  void on_writable() override;
  void receive(std::string_view bytes);
  /// The deferred task: flushes, or ends a closed connection.
  void run() override;
  void flush();
  std::optional<std::size_t> write(std::span<const iovec> pieces);
  void count_moved(std::size_t bytes);
  void expire() override;
  void cut_reader_if_in_the_way();
  bool peer_is_dead(bool has_calls);
  void check_again_after(Clock::duration delay);

  Loop& loop_;
  Lane& lane_;
  Site& site_;
  Socket socket_;
  /// If set, bytes go through it to the socket.
  std::unique_ptr<TlsStream> tls_;
  std::shared_ptr<const Peer> peer_;
  /// The first bytes, while they do not yet show the protocol.
  Buffer opening_;
  WriteQueue output_;
  Hold unsent_;
  Phase phase_ = Phase::open;
  bool deferred_ = false;
  bool paused_ = false;
  bool peer_ended_ = false;
  bool draining_ = false;
  bool backed_up_ = false;
  /// Bytes read and written since `last_busy_`, when there were last enough to count as progress.
  std::size_t moved_ = 0;
  Clock::time_point last_busy_;
  Clock::time_point last_progress_;
  /// The same for writing alone, while replies are waiting.
  std::size_t written_ = 0;
  Clock::time_point last_read_by_peer_;
  Clock::time_point last_heard_;
  /// Later than `last_heard_` while a ping is unanswered.
  Clock::time_point pinged_at_;
  Clock::time_point retire_at_;
  std::unique_ptr<Protocol> protocol_;
};

}  // namespace byname::detail
