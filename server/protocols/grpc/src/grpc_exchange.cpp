#include <byname/grpc/grpc_exchange.hpp>
#include <byname/grpc/open_call.hpp>
#include <byname/http/gzip.hpp>
#include <byname/http/message_reader.hpp>
#include <byname/http/reply_headers.hpp>
#include <byname/reflection/names.hpp>
#include <charconv>

namespace byname::detail {
namespace {

constexpr std::string_view grpc_content_type = "application/grpc";
constexpr std::string_view grpc_json_content_type = "application/grpc+json";
constexpr std::string_view accepted_encodings = "identity,deflate,gzip";

/// Up to eight digits and a unit.
Result<Clock::time_point> parse_timeout(const Lane& lane, std::string_view text) {
  using namespace std::chrono_literals;
  static constexpr std::string_view letters = "HMSmun";
  static constexpr std::array<Clock::duration, 6> units{1h, 1min, 1s, 1ms, 1us, 1ns};
  std::uint64_t count = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || rest + 1 != text.data() + text.size() ||
      letters.find(*rest) == std::string_view::npos) {
    return Status(Code::internal, "grpc-timeout: expected digits and a unit, got " + quoted(text));
  }
  return lane.deadline_after(count, units[letters.find(*rest)]);
}

/// What the protocol's own headers ask for.
struct GrpcHeaders {
  std::string_view timeout;
  std::string_view encoding = "identity";
  bool accepts_gzip = false;
  bool json = false;

  explicit GrpcHeaders(const Metadata& metadata) {
    for (const auto [key, value] : metadata) {
      if (key == "grpc-timeout") timeout = value;
      if (key == "grpc-encoding") encoding = value;
      if (key == "grpc-accept-encoding") accepts_gzip |= value.find("gzip") != value.npos;
      if (key == "content-type") json = value.starts_with(grpc_json_content_type);
    }
    accepts_gzip |= encoding == "gzip";
  }
};

void add_ending(ReplyHeaders& trailers, const Status& status, bool started) {
  trailers.add_status(status);
  if (status.ok()) return;
  add_byname_trailers(status, started, [&trailers](std::string_view key, std::string_view value) {
    trailers.add_encoded(key, value);
  });
}

class GrpcExchange final : public Exchange, private CallObserver {
 public:
  GrpcExchange(Responder& responder, const GrpcHeaders& headers)
      : responder_(responder),
        came_compressed_(headers.encoding != "identity"),
        accepts_gzip_(headers.accepts_gzip),
        json_(headers.json) {}
  ~GrpcExchange() override {
    if (call_ != nullptr) call_->abandon();
  }

  Status open(const Request& request, const GrpcHeaders& headers) {
    if (headers.encoding != "identity" && headers.encoding != "gzip" &&
        headers.encoding != "deflate") {
      return {Code::unimplemented,
              "grpc-encoding: expected gzip, deflate or identity, got " + quoted(headers.encoding)};
    }
    CallSpec spec;
    spec.origin = request.origin;
    spec.format = json_ ? Format::protobuf_json : Format::protobuf;
    if (!headers.timeout.empty()) {
      const auto deadline = parse_timeout(request.lane, headers.timeout);
      if (!deadline.ok()) return deadline.status();
      spec.deadline = *deadline;
    }
    const Result<Call*> call = open_grpc_call(request.lane, request.path, std::move(spec), *this);
    if (!call.ok()) return call.status();
    call_ = *call;
    call_->begin();
    return {};
  }

  void on_data(std::string_view bytes) override {
    while (call_ != nullptr && !bytes.empty()) {
      const Result<Buffer*> message = read_message(bytes);
      if (!message.ok()) return call_->fail(message.status());
      if (*message != nullptr) call_->receive(**message);
    }
    if (call_ != nullptr) steer_request();
  }

  void on_end() override {
    if (!reader_.inside_message()) return call_->end_input();
    call_->fail({Code::internal, "the request ends inside a message"});
  }

  void on_sent(std::size_t bytes) override {
    // The call counts bytes as they were before compression.
    unsent_on_wire_ -= bytes;
    const std::size_t released = unsent_on_wire_ == 0 ? unsent_ : std::min(bytes, unsent_);
    unsent_ -= released;
    call_->sent(released);
  }

  void on_drain() override { call_->drain(); }
  Metadata trailers_for(const Status& failure) const override {
    ReplyHeaders headers;
    headers.add_status(failure);
    Metadata trailers;
    for (const auto& [key, value] : headers.list()) trailers.add(key, value);
    return trailers;
  }
  bool reads_a_stream() const override {
    return call_->signature().client_streams && !reader_.inside_message();
  }

 private:
  /// Null if it needs more.
  Result<Buffer*> read_message(std::string_view& bytes) {
    constexpr Buffer* needs_more = nullptr;
    Intake& intake = call_->intake();
    if (!reader_.has_prefix()) {
      if (!reader_.read_prefix(bytes)) return needs_more;
      if (Status s = call_->lane().check_message_size(reader_.missing()); !s.ok()) return s;
      if (Status s = reader_.check_flag(came_compressed_); !s.ok()) return s;
      intake.ask(reader_.missing());
    }
    try {
      if (!intake.waiting()) reader_.reserve();
      Buffer* message = reader_.read_rest(bytes);
      if (intake.waiting() && !intake.arrived_early(reader_.arrived())) {
        return call_->lane().refuse_for_memory();
      }
      return message;
    } catch (const std::bad_alloc&) {
      return out_of_memory();
    }
  }

  void on_input_wanted() override { steer_request(); }

  void steer_request() {
    if (call_->intake().granted()) responder_.expect_request(reader_.missing());
    if (call_->wants_input()) return responder_.resume_request();
    responder_.pause_request();
  }

  void on_messages(const Metadata& headers, Buffer messages) override {
    // A stream's later items may ask for compression.
    if (!started_) start(headers, call_ != nullptr || messages.data()[0] != 0);
    unsent_ += messages.size();
    compress_marked(messages);
    unsent_on_wire_ += messages.size();
    responder_.send(std::move(messages));
  }

  void on_finish(Outcome& outcome) override {
    call_ = nullptr;
    if (!outcome.reply.empty()) on_messages(outcome.headers, std::move(outcome.reply));
    if (!started_ && !outcome.headers.empty()) start(outcome.headers, false);
    ReplyHeaders trailers;
    if (!started_) add_head(trailers);
    add_ending(trailers, outcome.status, outcome.started);
    trailers.add(outcome.trailers);
    if (started_) return responder_.finish(trailers.list());
    responder_.respond(200, trailers.list(), {});
  }

  void start(const Metadata& metadata, bool compressing) {
    started_ = true;
    sends_gzip_ = compressing && accepts_gzip_;
    ReplyHeaders headers;
    add_head(headers);
    if (sends_gzip_) headers.add("grpc-encoding", "gzip");
    headers.add(metadata);
    responder_.start(200, headers.list());
  }

  /// Compresses the messages that ask for it if gzip was announced, and unmarks them if not.
  void compress_marked(Buffer& messages) const {
    Buffer compressed;
    std::size_t copied = 0;
    for (std::string_view rest = messages.view(); !rest.empty();) {
      const std::size_t offset = messages.size() - rest.size();
      const Message message = pop_message(rest);
      if (!message.compressed) continue;
      if (!sends_gzip_) {
        messages.data()[offset] = 0;
        continue;
      }
      Buffer packed;
      gzip_message(message.bytes, packed);
      compressed.append(messages.view().substr(copied, offset - copied));
      append_message(compressed, {packed.view(), true});
      copied = messages.size() - rest.size();
    }
    if (copied == 0) return;
    compressed.append(messages.view().substr(copied));
    messages.swap(compressed);
  }

  void add_head(ReplyHeaders& headers) const {
    headers.add("content-type", json_ ? grpc_json_content_type : grpc_content_type);
    if (came_compressed_) headers.add("grpc-accept-encoding", accepted_encodings);
  }

  Responder& responder_;
  MessageReader reader_;
  /// Null once the response has ended.
  Call* call_ = nullptr;
  std::size_t unsent_ = 0;
  std::size_t unsent_on_wire_ = 0;
  const bool came_compressed_;
  const bool accepts_gzip_;
  const bool json_;
  bool started_ = false;
  bool sends_gzip_ = false;
};

bool is_grpc(const Request& request) {
  if (!request.http2 || request.method != "POST") return false;
  const std::string_view type = request.header("content-type");
  return type.starts_with(grpc_content_type) && !type.starts_with("application/grpc-");
}

void refuse_grpc(const Request& /*request*/, Responder& responder, int /*http_status*/,
                 const Status& reason) {
  ReplyHeaders trailers;
  trailers.add("content-type", grpc_content_type);
  trailers.add("grpc-accept-encoding", accepted_encodings);
  add_ending(trailers, reason, false);
  responder.respond(200, trailers.list(), {});
}

std::unique_ptr<Exchange> open_grpc_exchange(const Request& request, Responder& responder) {
  const GrpcHeaders headers(request.origin->metadata);
  auto exchange = std::make_unique<GrpcExchange>(responder, headers);
  const Status refusal = exchange->open(request, headers);
  if (refusal.ok()) return exchange;
  refuse_grpc(request, responder, 200, refusal);
  return nullptr;
}

}  // namespace

const HttpRoute grpc_route{&is_grpc, &open_grpc_exchange, &refuse_grpc, false};

}  // namespace byname::detail
