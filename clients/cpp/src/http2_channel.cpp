#include "http2_channel.hpp"

#include <byname/schema/dispatcher.hpp>
#include <byname/schema/error_details.hpp>

#include "switchboard.hpp"

namespace byname::detail::remote {
namespace {

using Lock = Switchboard::Lock;
using Signal = Switchboard::Signal;

Buffer framed(std::string_view message) {
  Buffer bytes;
  append_message(bytes, {message});
  return bytes;
}

/// A stream of a switchboard's. Only constructing and destroying it need no lock.
class BoardStream : public ClientStream {
 public:
  BoardStream(Switchboard& board, Signal& signal, const GrpcRoute& route,
              const EncodedRequest& request)
      : ClientStream(head_for(board.settings(), route, request), request.deadline,
                     board.settings().max_reply_bytes, signal),
        board_(board),
        signal_(signal) {}

  /// Starts the call with its only message.
  void start_with(const EncodedBytes& message) {
    if (message.framed()) {
      send_first(message.framed());
    } else {
      Buffer bytes = framed(message.view());
      send(bytes);
    }
    close();
    start();
  }
  void start() {
    aborting_on_throw([this] { board_.start(*this); });
  }

  /// Waits until `done` or the end of the call, which its deadline brings about.
  template <class Condition>
  void await(Lock& lock, Condition done) {
    aborting_on_throw([&] {
      if (!board_.wait(lock, signal_, board_.callers_poller(), deadline(),
                       [&] { return ended() || done(); })) {
        board_.abort(*this, deadline_passed());
      }
    });
  }

  AttemptOutcome outcome() const {
    if (status().ok()) return {};
    return {.status = {status().code(), std::string(status().message()),
                       read_status_details(metadata().find(status_details_key).value_or(""))},
            .not_started = unprocessed() || metadata().find(v1::not_started_key),
            .overloaded = metadata().find(v1::overloaded_key).has_value()};
  }

 private:
  /// A stream may be destroyed without the lock only once it has ended.
  void aborting_on_throw(FunctionRef<void()> step) {
    try {
      step();
    } catch (...) {
      board_.abort(*this, caller_cancelled());
      throw;
    }
  }

  static HeaderBlock head_for(const ConnectionSettings& settings, const GrpcRoute& route,
                              const EncodedRequest& request) {
    HeaderBlock head;
    head.add(":method", "POST");
    head.add(":scheme", settings.tls ? "https" : "http");
    head.add(":path", route.path);
    head.add(":authority", settings.authority);
    head.add("content-type", "application/grpc");
    head.add("te", "trailers");
    head.add("grpc-accept-encoding", "gzip");
    for_each_header(settings.authorization, route, request,
                    [&head](std::string_view key, std::string_view value) {
                      head.add(key, is_binary_key(key) ? value : without_blanks(value));
                    });
    return head;
  }

  Switchboard& board_;
  Signal& signal_;
};

class Http2ByteStream final : public ByteStream {
 public:
  Http2ByteStream(Switchboard& board, const GrpcRoute& route, const EncodedRequest& request,
                  Form form)
      : board_(board), signal_(board), stream_(board, signal_, route, request) {
    Lock lock = board_.lock();
    form == Form::writes_stream ? stream_.start() : stream_.start_with(request.bytes);
    await_written(lock);
  }
  ~Http2ByteStream() override { cancel(); }

  bool write(std::string_view message) override {
    Buffer bytes = framed(message);
    Lock lock = board_.lock();
    board_.catch_up(Clock::now());
    if (stream_.ended()) return false;
    stream_.send(bytes);
    board_.flush();
    await_written(lock);
    return stream_.written();
  }

  void close() override {
    const Lock lock = board_.lock();
    stream_.close();
    board_.flush();
  }

  std::optional<std::string_view> read() override {
    Lock lock = board_.lock();
    if (stream_.deadline() != no_deadline && !stream_.ended() &&
        Clock::now() >= stream_.deadline()) {
      board_.catch_up(Clock::now());
      if (!stream_.ended()) board_.abort(stream_, deadline_passed());
    }
    stream_.await(lock, [this] { return stream_.has_message(); });
    const std::optional<std::string_view> message = stream_.take_message();
    board_.flush();
    return message;
  }

  AttemptOutcome finish() override {
    const Lock lock = board_.lock();
    return stream_.outcome();
  }

  Metadata metadata() const override {
    Metadata entries;
    for (const auto [key, value] : stream_.metadata()) entries.emplace_back(key, value);
    return entries;
  }

  void cancel() override {
    const Lock lock = board_.lock();
    board_.abort(stream_, caller_cancelled());
  }

 private:
  void await_written(Lock& lock) {
    stream_.await(lock, [this] { return stream_.written(); });
  }

  Switchboard& board_;
  Signal signal_;
  BoardStream stream_;
};

class Http2EventStream final : public EventStream {
 public:
  using List = std::vector<Http2EventStream*>;

  Http2EventStream(Switchboard& board, Signal& signal, List& list, const GrpcRoute& route,
                   const EncodedRequest& request)
      : board_(board), list_(list), stream_(board, signal, route, request) {
    const Lock lock = board_.lock();
    list_.reserve(list_.size() + 1);
    stream_.start();
    list_.push_back(this);
  }
  ~Http2EventStream() override {
    cancel();
    std::erase(list_, this);
  }

  Output& outgoing() override { return outgoing_; }
  void write() override {
    Buffer prefix;
    write_message_prefix(prefix.reserve(message_prefix_size), outgoing_.size(), false);
    prefix.set_size(message_prefix_size);
    const Lock lock = board_.lock();
    writing_ = Step::written;
    board_.catch_up(Clock::now());
    stream_.send(prefix);
    stream_.send(outgoing_);
    board_.flush();
  }
  void close() override {
    const Lock lock = board_.lock();
    writing_ = Step::written;
    stream_.close();
    board_.flush();
  }
  void read() override { reading_ = Step::read; }
  std::string_view message() override { return message_; }
  void finish() override { reading_ = Step::finished; }
  bool draining() const override {
    const Lock lock = board_.lock();
    return stream_.draining();
  }
  AttemptOutcome outcome() const override {
    const Lock lock = board_.lock();
    return stream_.outcome();
  }
  void cancel() override {
    const Lock lock = board_.lock();
    board_.abort(stream_, caller_cancelled());
  }

  /// An operation that has ended, if any has. It needs the lock.
  EventQueue::Event take_event() {
    if (writing_ && (stream_.written() || stream_.ended())) {
      const Step step = *writing_;
      writing_.reset();
      return {this, step, stream_.written()};
    }
    if (!reading_ || !(stream_.has_message() || stream_.ended())) return {};
    const Step step = *reading_;
    reading_.reset();
    const std::optional<std::string_view> message = stream_.take_message();
    message_ = message.value_or("");
    board_.flush();
    return {this, step, message.has_value()};
  }

 private:
  Switchboard& board_;
  List& list_;
  BoardStream stream_;
  Buffer outgoing_;
  std::string_view message_;
  /// The operations under way.
  std::optional<Step> writing_ = Step::started;
  std::optional<Step> reading_;
};

class Http2EventQueue final : public EventQueue {
 public:
  explicit Http2EventQueue(Switchboard& board) : board_(board), signal_(board) {}

  std::unique_ptr<EventStream> open(const GrpcRoute& route,
                                    const EncodedRequest& request) override {
    return std::make_unique<Http2EventStream>(board_, signal_, streams_, route, request);
  }

  Event next(Deadline until) override {
    Lock lock = board_.lock();
    Event event;
    const auto has_event = [&] {
      for (Http2EventStream* stream : streams_) {
        event = stream->take_event();
        if (event.stream != nullptr) return true;
      }
      return woken_;
    };
    if (!streams_.empty()) {
      board_.wait(lock, signal_, poller_, until, has_event);
    } else if (!woken_) {
      // Reading for a lone caller would only make it wait to be woken.
      Switchboard::rest(lock, signal_, until);
    }
    woken_ = false;
    return event;
  }

  void wake() override {
    const Lock lock = board_.lock();
    woken_ = true;
    signal_.on_change();
  }

 private:
  Switchboard& board_;
  Signal signal_;
  Http2EventStream::List streams_;
  Poller poller_{Poller::Side::caller};
  bool woken_ = false;
};

class Http2Channel final : public ByteChannel {
 public:
  explicit Http2Channel(ConnectionSettings settings) : board_(std::move(settings)) {}

  AttemptOutcome call(const GrpcRoute& route, const EncodedRequest& request,
                      ReplyReader read_reply) override {
    Signal signal(board_);
    BoardStream stream(board_, signal, route, request);
    Lock lock = board_.lock();
    stream.start_with(request.bytes);
    stream.await(lock, [&stream] { return stream.messages_received() > 1; });
    if (stream.messages_received() > 1) {
      board_.abort(stream, {Code::internal, "the server sent more than one reply"});
    }
    const std::optional<std::string_view> reply = stream.take_message();
    lock.unlock();
    if (!stream.status().ok()) return stream.outcome();
    return {reply ? read_reply(*reply) : Status(Code::internal, "the server sent no reply")};
  }

  std::unique_ptr<ByteStream> open(const GrpcRoute& route, const EncodedRequest& request,
                                   Form form) override {
    return std::make_unique<Http2ByteStream>(board_, route, request, form);
  }

  std::unique_ptr<EventQueue> events() override {
    return std::make_unique<Http2EventQueue>(board_);
  }

  bool connected() override {
    const Lock lock = board_.lock();
    return board_.connected();
  }

  void pause(Deadline until) override {
    if (const Deadline now = Clock::now(); until > now) std::this_thread::sleep_for(until - now);
    const Lock lock = board_.lock();
    board_.catch_up(Clock::now());
  }

 private:
  Switchboard board_;
};

}  // namespace

std::shared_ptr<ByteChannel> make_http2_channel(std::string_view address,
                                                const ClientOptions& options) {
  try {
    return std::make_shared<Http2Channel>(ConnectionSettings(address, options));
  } catch (const std::system_error& error) {
    throw Error(Code::resource_exhausted, error.what());
  }
}

}  // namespace byname::detail::remote
