#include "item_stream.hpp"

#include "client_session.hpp"
#include "pipe_items.hpp"

namespace byname::detail::remote {
namespace {

class CallStream final : public ItemStream {
 public:
  CallStream(std::shared_ptr<ClientSession> session, EncodedRequest request)
      : session_(std::move(session)),
        request_(std::move(request)),
        may_restart_(form() != Form::writes_stream) {
    start();
    if (request_.options) on_stop_.emplace(request_.options->stop, [this] { cancel(); });
  }
  ~CallStream() override { request_.report(caller_cancelled()); }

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
    request_.report(*outcome_);
    outcome_->check();
    return false;
  }

  bool write(const Argument& item) override {
    return !closed_ && stream_->write(request_.binding->encode({&item, 1}).view());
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
    if (outcome.status.code() == Code::cancelled && on_stop_ &&
        request_.options->stop.stop_requested()) {
      outcome_ = cause_of_stop(request_);
    } else if (outcome.status.ok() || !may_restart_) {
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
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

class AsyncPipeStream final : public AsyncItemStream {
 public:
  AsyncPipeStream(std::shared_ptr<ClientSession> session, std::shared_ptr<PendingCall> call)
      : session_(std::move(session)),
        call_(std::move(call)),
        stream_(*call_->attachments->stream) {}
  ~AsyncPipeStream() override {
    stream_.cancel();
    // What a callback refers to may go next, so one that is running has to end first.
    if (CallbackGroup* const group = callbacks_of(*call_); group != nullptr && group->revoked) {
      const std::lock_guard ended(group->running);
    }
  }

  void read(Read request) override { stream_.read(std::move(request)); }
  void write(std::shared_ptr<PendingCall> operation, const Argument& item) override {
    while (!stream_.write(operation, &item)) wait_until_sent();
  }
  void close() override { stream_.close(); }
  void cancel() override { stream_.cancel(); }
  const Metadata& metadata() const override { return stream_.metadata(); }

  void wait(const std::shared_ptr<PendingCall>& operation) const {
    if (!operation->finished()) session_->desk().attend(operation);
    operation->status.check();
  }
  /// Throws the failure of a call that ends first.
  void require_sent() {
    wait_until_sent();
    if (!stream_.started()) stream_.failure().check();
  }

 private:
  void wait_until_sent() {
    const auto operation = std::make_shared<CallReturning<bool>>();
    stream_.write(operation, nullptr);
    wait(operation);
  }

  const std::shared_ptr<ClientSession> session_;
  const std::shared_ptr<PendingCall> call_;
  PipeItems& stream_;
};

class BlockingPipeStream final : public ItemStream {
 public:
  BlockingPipeStream(std::shared_ptr<ClientSession> session, std::shared_ptr<PendingCall> call)
      : stream_(std::move(session), std::move(call)) {
    stream_.require_sent();
  }

  bool read(void* item) override {
    const auto operation = std::make_shared<CallReturning<bool>>();
    operation->value = true;
    stream_.read({operation, item, [](void* has_item) { as<bool>(has_item) = false; }});
    stream_.wait(operation);
    return operation->value;
  }

  bool write(const Argument& item) override {
    const auto operation = std::make_shared<CallReturning<bool>>();
    stream_.write(operation, item);
    stream_.wait(operation);
    return operation->value;
  }

  void close() override { stream_.close(); }
  void cancel() override { stream_.cancel(); }
  const Metadata& metadata() const override { return stream_.metadata(); }

 private:
  AsyncPipeStream stream_;
};

/// A stream that failed before it could start, perhaps for want of any client.
class FailedStream final : public AsyncItemStream {
 public:
  explicit FailedStream(Status failure) : failure_(std::move(failure)) {}

  void read(Read request) override { request.operation->finish(failure_); }
  void write(std::shared_ptr<PendingCall> operation, const Argument& /*item*/) override {
    operation->finish({});
  }
  void close() override {}
  void cancel() override {}
  const Metadata& metadata() const override { return none_; }

 private:
  const Status failure_;
  const Metadata none_;
};

void start_on_pipe(const std::shared_ptr<ClientSession>& session,
                   const std::shared_ptr<PendingCall>& call) {
  call->blocking = false;
  attach(*call).stream = std::make_shared<PipeItems>(session->desk(), session, call);
  session->send(call);
}

}  // namespace

std::unique_ptr<ItemStream> open_item_stream(std::shared_ptr<ClientSession> session,
                                             std::shared_ptr<PendingCall> call) {
  if (session->may_stream_alone(*call)) {
    session->answer_pings();
    return std::make_unique<CallStream>(std::move(session), std::move(*call));
  }
  start_on_pipe(session, call);
  return std::make_unique<BlockingPipeStream>(std::move(session), std::move(call));
}

std::unique_ptr<AsyncItemStream> open_async_item_stream(std::shared_ptr<ClientSession> session,
                                                        std::shared_ptr<PendingCall> call) {
  if (call->finished()) return std::make_unique<FailedStream>(call->status);
  start_on_pipe(session, call);
  return std::make_unique<AsyncPipeStream>(std::move(session), std::move(call));
}

}  // namespace byname::detail::remote
