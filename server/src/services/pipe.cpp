#include "services/pipe.hpp"

#include <boost/intrusive/list.hpp>

#include "pipeline/channel.hpp"
#include "pipeline/strand_executor.hpp"
#include "services/carried_call.hpp"

namespace byname::detail {
namespace {

constexpr std::size_t max_pipe_calls = 4096;
/// A batch of replies is cut here, well under the 4 MiB that clients accept.
constexpr std::size_t max_batch_bytes = std::size_t{256} << 10U;

/// The calls of one Pipe stream. Those answered in one round of the lane leave as one batch.
class Pipe : private Task {
 public:
  explicit Pipe(Call& carrier)
      : carrier_(carrier), output_hold_(carrier.lane(), *carrier.origin()->peer) {
    carrier.stream_claim = Claim::batch;
    carrier.output_hold = &output_hold_;
    carrier.on_drain = this;
    run();
  }
  ~Pipe() {
    carrier_.output_hold = nullptr;
    carrier_.on_drain = nullptr;
    if (flush_ != nullptr) flush_->pipe = nullptr;
    calls_.clear_and_dispose(std::default_delete<Entry>());
    answered_.clear_and_dispose(std::default_delete<Entry>());
  }

  bool full() const { return calls_.size() + answered_.size() >= max_pipe_calls; }
  bool idle() const { return calls_.empty() && answered_.empty(); }

  /// Takes a `PipeRequest`'s `max_reply_bytes`.
  void limit_replies(std::size_t bytes) {
    if (bytes != 0) max_reply_bytes_ = bytes;
  }

  void start(const v1::CallRequest& request) {
    auto* entry = new Entry(*this);
    calls_.push_back(*entry);
    entry->start(carrier_, request);
  }

  void cancel(std::vector<std::uint64_t>& tags) {
    if (tags.empty()) return;
    std::ranges::sort(tags);
    for (auto next = calls_.begin(); next != calls_.end();) {
      Entry& entry = *next++;
      if (std::ranges::binary_search(tags, entry.tag())) entry.cancel();
    }
  }

  /// Raised when calls have left.
  Signal progress;

 private:
  struct Entry final : CarriedCall, boost::intrusive::list_base_hook<>, Pooled {
    explicit Entry(Pipe& owner) : pipe(owner) {}
    void on_answer() override { pipe.answer(*this); }
    Pipe& pipe;
  };

  /// Apart from the pipe, which may end while this waits for the end of the round.
  struct Flush final : Task, Pooled {
    explicit Flush(Pipe* owner) : pipe(owner) {}
    void run() override {
      const std::unique_ptr<Flush> self(this);
      if (pipe == nullptr) return;
      pipe->flush_ = nullptr;
      pipe->send_replies();
    }
    Pipe* pipe;
  };

  void answer(Entry& entry) {
    if (entry.reply_bytes() > max_reply_bytes_) entry.refuse_reply(max_reply_bytes_);
    const std::size_t bytes = entry.reply_bytes();
    if (batch_bytes_ + bytes > std::min(max_batch_bytes, max_reply_bytes_)) send_replies();
    batch_bytes_ += bytes;
    answered_.splice(answered_.end(), calls_, calls_.iterator_to(entry));
    if (flush_ == nullptr) carrier_.lane().defer(*(flush_ = new Flush(this)));
  }

  void send_replies() {
    if (answered_.empty()) return;
    for (const Entry& entry : answered_) entry.fill(batch_.replies.emplace_back());
    carrier_.channel().put(&batch_);
    batch_.replies.clear();
    output_hold_.set(output_hold_.bytes() + std::exchange(batch_bytes_, 0));
    answered_.clear_and_dispose(std::default_delete<Entry>());
    progress.raise();
  }

  /// Sends the drain notice, once.
  void run() override {
    if (carrier_.draining() && !std::exchange(batch_.draining, true)) {
      carrier_.channel().put(&batch_);
    }
  }

  Call& carrier_;
  /// The batches that the transport has yet to take, and count.
  Hold output_hold_;
  boost::intrusive::list<Entry> calls_;
  boost::intrusive::list<Entry> answered_;
  std::size_t batch_bytes_ = 0;
  std::size_t max_reply_bytes_ = SIZE_MAX;
  v1::PipeReply batch_;
  Flush* flush_ = nullptr;
};

}  // namespace

boost::asio::awaitable<void> serve_pipe(Context& context, Source<v1::PipeRequest> in,
                                        Sink<v1::PipeReply> /*out*/) {
  auto& carrier = static_cast<Call&>(context);
  Channel& channel = carrier.channel();
  Pipe pipe(carrier);
  while (auto batch = co_await in.read()) {
    pipe.limit_replies(batch->max_reply_bytes);
    for (const v1::CallRequest& request : batch->calls) {
      if (pipe.full()) co_await wait_until(pipe.progress, [&pipe] { return !pipe.full(); });
      if (!channel.has_room()) {
        co_await wait_until(channel.room, [&channel] { return channel.has_room(); });
      }
      channel.check_open();
      pipe.start(request);
    }
    pipe.cancel(batch->cancel);
  }
  co_await wait_until(pipe.progress, [&pipe] { return pipe.idle(); });
}

}  // namespace byname::detail
