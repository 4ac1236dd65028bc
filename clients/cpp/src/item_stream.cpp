#include "item_stream.hpp"

#include "client_session.hpp"

namespace byname::detail::remote {
namespace {

class CallStream final : public ItemStream {
 public:
  CallStream(std::shared_ptr<ClientSession> session, EncodedRequest request)
      : session_(std::move(session)),
        request_(std::move(request)),
        may_restart_(form() != Form::writes_stream) {
    start();
  }

  bool read(void* item) override {
    while (!outcome_) {
      const std::optional<std::string_view> message = stream_->read();
      if (!message) {
        end_or_restart();
        continue;
      }
      may_restart_ = false;
      Status status = request_.binding->decode(*message, item);
      if (status.ok()) return true;
      cancel();
      outcome_ = std::move(status);
    }
    outcome_->check();
    return false;
  }

  bool write(const Argument& item) override {
    return !closed_ && stream_->write(request_.binding->encode({item}).view());
  }

  void close() override {
    if (!std::exchange(closed_, true)) stream_->close();
  }

  void cancel() override {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
    stream_->cancel();
  }

  const Metadata& metadata() const override { return metadata_; }

 private:
  Form form() const { return request_.target->usage().form; }

  void start() {
    auto stream =
        session_->connection().channel().open(request_.binding->route(), request_, form());
    const std::lock_guard lock(mutex_);
    stream_ = std::move(stream);
    if (cancelled_) stream_->cancel();
  }

  void end_or_restart() {
    AttemptOutcome outcome = stream_->finish();
    metadata_ = stream_->metadata();
    if (outcome.status.ok() || !may_restart_) {
      outcome_ = std::move(outcome.status);
    } else if (cancelled_) {
      outcome_ = caller_cancelled();
    } else if (const auto when = session_->connection().next_attempt(request_, std::move(outcome));
               when.ok()) {
      session_->connection().channel().pause(*when);
      start();
    } else {
      outcome_ = when.status();
    }
  }

  const std::shared_ptr<ClientSession> session_;
  EncodedRequest request_;
  /// Items that the caller wrote are not kept, so such a call is never sent again.
  bool may_restart_;
  bool closed_ = false;
  /// Guards the replacing of `stream_` against `cancel`.
  std::mutex mutex_;
  std::atomic<bool> cancelled_ = false;
  std::unique_ptr<ByteStream> stream_;
  Metadata metadata_;
  std::optional<Status> outcome_;
};

}  // namespace

std::unique_ptr<ItemStream> open_item_stream(std::shared_ptr<ClientSession> session,
                                             EncodedRequest request) {
  return std::make_unique<CallStream>(std::move(session), std::move(request));
}

}  // namespace byname::detail::remote
