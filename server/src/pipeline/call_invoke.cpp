#include <byname/reflection/value.hpp>

#include "pipeline/call.hpp"
#include "pipeline/channel.hpp"
#include "pipeline/coroutine.hpp"
#include "pipeline/gate.hpp"
#include "pipeline/gzip.hpp"

// What a call does on the thread that runs its method.

namespace byname::detail {
namespace {

/// A decoded value may take this many times the message limit.
constexpr std::size_t value_growth_limit = 16;
/// Clients refuse over 8 KiB of metadata, and the status text needs room too.
constexpr std::size_t max_reply_metadata_bytes = 4096;

/// As those clients count it: with HTTP/2's overhead, and binary values in base64.
std::size_t counted_size(Header header) {
  constexpr std::size_t overhead = 32;
  const std::size_t size = header.value.size();
  return overhead + header.key.size() + (is_binary_key(header.key) ? (size + 2) / 3 * 4 : size);
}

/// JSON's bare result has no name to begin a fault's path with, so it takes protobuf's.
Status in_result(const Status& fault) {
  const std::string text(fault.message());
  return {fault.code(), (text.starts_with('[') ? "result" : "result: ") + text};
}

}  // namespace

Status Call::deadline_passed() { return {Code::deadline_exceeded, "the deadline has passed"}; }

Replier::Need Call::need() const {
  const bool over = (state_.load(std::memory_order_relaxed) & cancelled) != 0;
  return {route_->reply_size.expected(), over || !waits_for_reply_room()};
}

bool Call::find_reply_room(Reservation& room) {
  const void* order = binding_.method.concurrent ? static_cast<const void*>(route_.get())
                                                 : &binding_.service.turn();
  return share_.lines.admit(*this, need(), order, room);
}

void Call::run() {
  Reservation room;
  if (find_reply_room(room)) run_with(room);
}

void Call::run_with(Reservation& room) {
  Gate* gate = route_->gate;
  if (gate != nullptr && !gate->enter(*this)) return;
  if (slow_) Inbox::wake_waiting_lanes();
  if (!invoke()) return;
  if (gate != nullptr) gate->leave();
  room.release();
  return_to_lane();
}

bool Call::keeps_others_waiting() const {
  const bool pool_is_spent = workers->thread_count() >= lane_.options().max_worker_threads;
  if (pool_is_spent && workers->backlog() > 0) return true;
  return route_->gate != nullptr ? route_->gate->depth() > 0 : calls_waiting() > 0;
}

std::size_t Call::calls_waiting() const {
  if (!binding_.method.concurrent) return binding_.service.turn().depth();
  return workers->backlog() + (route_->gate != nullptr ? route_->gate->depth() : 0);
}

/// Under overload every call reaches the front with almost no time left. Running those would spend
/// the whole server on answers that nobody is waiting for.
bool Call::would_finish_late(Clock::time_point now) const {
  const Clock::duration waited = now - opened_at_;
  const Clock::duration needed =
      std::clamp<Clock::duration>(2 * expected_time_, waited / 8, waited);
  return *deadline_ - now < needed && away_ && calls_waiting() > 0;
}

Status Call::check_before_start(Clock::time_point now) {
  if (deadline_ && now >= *deadline_) return deadline_passed();
  if (deadline_ && would_finish_late(now)) {
    return {Code::deadline_exceeded, "the call waited too long to finish in time"};
  }
  if (!undecoded_ || (state_ & cancelled) != 0) return {};
  std::size_t value_bytes = 0;
  Status status = decode(*undecoded_, frame_->base(), value_bytes);
  if (!route_->borrows_request) request_ = {};
  return status;
}

bool Call::invoke() {
  const bool needs_clock = timed_ || deadline_;
  const Clock::time_point now = needs_clock ? Clock::now() : Clock::time_point();
  if (deadline_ || undecoded_) invocation_.status = check_before_start(now);
  if (!invocation_.status.ok() || (state_.fetch_or(started) & cancelled) != 0) {
    drop_arguments();
    return true;
  }
  invoked_at_ = now;

  std::array<void*, max_parameters> slots;
  for (std::size_t i = 0; i < binding_.layout.offsets.size(); ++i) slots[i] = frame_->argument(i);
  invocation_.slots = slots.data();
  invocation_.result = frame_->result();
  invocation_.context = this;
  std::exception_ptr thrown;
  try {
    invocation_.object = binding_.object();
    if (coroutine_) {
      const Strand::Entered entered(coroutine_->strand());
      binding_.method.thunk(binding_.callable, invocation_);
      return false;
    }
    binding_.method.thunk(binding_.callable, invocation_);
  } catch (...) {
    thrown = std::current_exception();
  }
  conclude(thrown);
  return true;
}

void Call::conclude(const std::exception_ptr& thrown) {
  if (timed_) invoke_time_ = net_time_since(invoked_at_);
  // Nobody is listening, and a coroutine unwinds by throwing.
  if (!coroutine_ || (state_ & cancelled) == 0) encode_result(thrown);
  drop_arguments();
}

/// Here and not on the lane: their destructors may block, and a large result is not counted.
void Call::drop_arguments() {
  if (!binding_.layout.managed.empty()) frame_.reset();
}

void Call::encode_result(const std::exception_ptr& thrown) {
  Status& status = invocation_.status;
  try {
    if (thrown) std::rethrow_exception(thrown);
    // A stream that was cut short must not look complete.
    if (channel_ && status.ok()) status = channel_->failure();
    if (!status.ok() || signature().server_streams) return;
    if (signature().has_outputs) {
      copy_value(binding_.method.result, frame_->result(), invocation_.result);
      invocation_.result = frame_->base();
    }
    status = encode(invocation_.result, reply_);
    if (reply_.size() <= small_message_bytes) return;
    coming_bytes_ = static_cast<std::int64_t>(reply_.size());
    share_.add_coming(coming_bytes_);
  } catch (const std::bad_alloc&) {
    reply_ = {};
    status = thrown ? binding_.status_for_current_exception() : out_of_memory();
  } catch (...) {
    reply_ = {};
    status = binding_.status_for_current_exception();
  }
}

void Call::signal_lane(unsigned bits) {
  // With no channel this is the only news that there will ever be.
  if (!channel_ || (state_.fetch_or(bits | lane_notified) & lane_notified) == 0) lane_.post(news_);
}

Status Call::encode(const void* value, Buffer& message) {
  replied_ = true;
  Status status = encode_message(*codecs_.reply, value, compress_replies_, message);
  if (status.ok()) route_->reply_size.note(message.size());
  if (status.ok() || codecs_.format != Format::json) return status;
  return signature().reply.kind() == Kind::structure ? status : in_result(status);
}

Status Call::decode(Message message, void* value, std::size_t& value_bytes) {
  const Options& options = lane_.options();
  Decoding decoding{scratch_, !options.ignore_unknown_fields,
                    value_growth_limit * options.max_message_bytes};
  try {
    if (message.compressed) [[unlikely]] {
      Buffer inflated;
      if (!inflate_message(message.bytes, options.max_message_bytes, inflated)) {
        return {Code::internal, "a compressed message is corrupt"};
      }
      request_ = std::move(inflated);
      message.bytes = request_.view();
      if (message.bytes.size() > options.max_message_bytes) {
        note_refusal(Refusal::message_bytes);
        return message_too_large(options);
      }
    }
    message_bytes_ = message.bytes.size();
    Status status = codecs_.request->decode(message.bytes, value, decoding);
    value_bytes = decoding.value_bytes;
    return status;
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  } catch (...) {
    return binding_.status_for_current_exception();
  }
}

Status Call::decode_item(Message message, void* item) {
  scratch_.clear();
  request_ = {};
  request_compressed_ = message.compressed;
  std::size_t value_bytes = 0;
  return decode(message, item, value_bytes);
}

std::stop_token Call::stop_token() {
  // The lane stops only a token that has been taken.
  if ((state_.fetch_or(token_taken) & (cancelled | token_taken)) == cancelled) stop_.request_stop();
  return stop_.get_token();
}

std::vector<std::pair<std::string_view, std::string_view>> Call::metadata() const {
  std::vector<std::pair<std::string_view, std::string_view>> entries;
  for (const Origin* origin : {origin_->parent.get(), origin_.get()}) {
    if (origin == nullptr) continue;
    for (const auto [key, value] : origin->metadata) {
      if (key != "authorization") entries.emplace_back(key, value);
    }
  }
  return entries;
}

void Call::add_header(std::string_view key, std::string_view value) {
  if (replied_) throw Error(Code::internal, "a header was added after the first message");
  add_reply_metadata(headers_, key, value);
}

void Call::add_trailer(std::string_view key, std::string_view value) {
  add_reply_metadata(trailers_, key, value);
}

void Call::add_reply_metadata(Metadata& metadata, std::string_view key, std::string_view value) {
  check_reply_metadata(key, value).check();
  std::size_t size = counted_size({key, value});
  for (const Header earlier : metadata) size += counted_size(earlier);
  if (size > max_reply_metadata_bytes) {
    throw Error(Code::internal, "a reply's headers, or its trailers, are over 4 KiB");
  }
  metadata.add(key, value);
}

}  // namespace byname::detail
