#include <byname/grpc/framed_exchange.hpp>
#include <byname/http/gzip.hpp>

namespace byname::detail {

FramedExchange::~FramedExchange() {
  if (call_ != nullptr) call_->abandon();
}

Status FramedExchange::open(const Request& request, const CallTerms& terms, Format format) {
  const Result<Call*> call = terms.open(request, format, *this);
  if (!call.ok()) return call.status();
  call_ = *call;
  client_streams_ = call_->signature().client_streams;
  call_->begin();
  return {};
}

// The request.

void FramedExchange::on_data(std::string_view bytes) {
  while (call_ != nullptr && !bytes.empty()) {
    const Result<Buffer*> message = read_message(bytes);
    if (!message.ok()) return call_->fail(message.status());
    if (*message != nullptr) call_->receive(**message);
  }
  if (call_ != nullptr) steer_request();
}

void FramedExchange::on_end() {
  if (!reader_.inside_message()) return call_->end_input();
  call_->fail({Code::internal, "the request ends inside a message"});
}

Result<Buffer*> FramedExchange::read_message(std::string_view& bytes) {
  constexpr Buffer* needs_more = nullptr;
  Intake& intake = call_->intake();
  if (!reader_.has_prefix()) {
    if (!reader_.read_prefix(bytes)) return needs_more;
    // The flag first: if the body is no frame at all, its "length" would mislead.
    if (Status s = reader_.check_flag(came_compressed_, keys_.encoding); !s.ok()) return s;
    if (Status s = call_->lane().check_message_size(reader_.missing()); !s.ok()) return s;
    intake.ask(reader_.missing());
  }
  try {
    if (!intake.waiting()) reader_.reserve();
    Buffer* message = reader_.read_rest(bytes);
    if (intake.waiting() && !intake.arrived_early(reader_.arrived())) {
      responder_.pause_request();
      return call_->lane().refuse_for_memory();
    }
    return message;
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  }
}

void FramedExchange::steer_request() {
  if (call_->intake().granted()) responder_.expect_request(reader_.missing());
  if (call_->wants_input()) return responder_.resume_request();
  responder_.pause_request();
}

// The response.

void FramedExchange::on_messages(const HeaderBlock& headers, Buffer messages) {
  // A stream's later items may ask for compression.
  if (!started_) start(headers, call_ != nullptr || messages.data()[0] != 0);
  unsent_ += messages.size();
  compress_marked(messages);
  spell(messages);
  unsent_on_wire_ += messages.size();
  responder_.send(std::move(messages));
}

void FramedExchange::on_sent(std::size_t bytes) {
  // The call counts bytes as it gave them, before base64 or gzip, so they go in proportion.
  const double part = bytes == unsent_on_wire_
                          ? 1
                          : static_cast<double>(bytes) / static_cast<double>(unsent_on_wire_);
  const auto released = static_cast<std::size_t>(part * static_cast<double>(unsent_));
  unsent_on_wire_ -= bytes;
  unsent_ -= released;
  call_->sent(released);
}

void FramedExchange::on_finish(Outcome& outcome) {
  call_ = nullptr;
  finish(outcome);
}

void FramedExchange::add_head(ReplyHeaders& head, const HeaderBlock& headers, bool compressing) {
  sends_gzip_ = compressing && accepts_gzip_;
  add_own_headers(head);
  if (came_compressed_) head.add(keys_.accepted_encodings, CallTerms::known_encodings);
  if (sends_gzip_) head.add(keys_.encoding, "gzip");
  head.add(headers);
}

void FramedExchange::start(const HeaderBlock& headers, bool compressing) {
  started_ = true;
  ReplyHeaders head;
  add_head(head, headers, compressing);
  responder_.start(200, head.list());
}

void FramedExchange::compress_marked(Buffer& messages) const {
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

}  // namespace byname::detail
