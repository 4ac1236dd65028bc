#include <byname/reflection/value.hpp>

#include "pipeline/call.hpp"
#include "pipeline/channel.hpp"
#include "pipeline/coroutine.hpp"
#include "pipeline/gate.hpp"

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

void Call::run() {
  Gate* gate = route_->gate;
  if (gate != nullptr && !gate->enter(*this)) return;
  if (slow_) Inbox::wake_waiting_lanes();
  if (!invoke()) return;
  if (gate != nullptr) gate->leave();
  return_to_lane();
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

/// A reply that finds no room is lost, with its work done. Refusing the call first loses nothing.
bool Call::reply_would_find_no_room() const {
  const std::size_t expected = route_->large_reply_bytes.load(std::memory_order_relaxed);
  return expected != 0 && hold_.nearly_full(expected, origin_->peer->returning_bytes);
}

void Call::note_reply_size() {
  count_returning(1);
  // The lane goes on changing the hold of a method that reads a stream.
  if (signature().client_streams) return;
  const std::size_t large = large_reply_bytes();
  // Read first, so that small calls write nothing shared.
  if (route_->large_reply_bytes.load(std::memory_order_relaxed) != large) {
    route_->large_reply_bytes = large;
  }
}

/// Workers can make replies faster than the lane takes them.
void Call::count_returning(int change) {
  const std::int64_t bytes = change * static_cast<std::int64_t>(large_reply_bytes());
  if (bytes == 0) return;
  origin_->peer->returning_bytes += bytes;
  lane_.pipeline().returning_bytes += bytes;
}

bool Call::invoke() {
  const bool needs_clock = timed_ || deadline_;
  const Clock::time_point now = needs_clock ? Clock::now() : Clock::time_point();
  if (deadline_ && now >= *deadline_) {
    invocation_.status = deadline_passed();
    return true;
  }
  if (deadline_ && would_finish_late(now)) {
    invocation_.status = {Code::deadline_exceeded, "the call waited too long to finish in time"};
    return true;
  }
  crowded_out_ = reply_would_find_no_room();
  if (crowded_out_ || (state_.fetch_or(started) & cancelled) != 0) return true;
  invoked_at_ = now;

  std::array<void*, max_parameters> slots;
  for (std::size_t i = 0; i < binding_.layout.offsets.size(); ++i) slots[i] = frame_.argument(i);
  invocation_.slots = slots.data();
  invocation_.result = frame_.result();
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
  if (coroutine_ && (state_ & cancelled) != 0) return;
  Status& status = invocation_.status;
  try {
    if (thrown) std::rethrow_exception(thrown);
    // A stream that was cut short must not look complete.
    if (channel_ && status.ok()) status = channel_->failure();
    if (!status.ok() || signature().server_streams) return;
    if (signature().has_outputs) {
      copy_value(binding_.method.result, frame_.result(), invocation_.result);
      invocation_.result = frame_.base();
    }
    status = encode(invocation_.result, reply_);
    note_reply_size();
  } catch (...) {
    // What was encoded of it has not been counted.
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
  if (status.ok() || codecs_.format != Format::json) return status;
  return signature().reply.kind() == Kind::structure ? status : in_result(status);
}

Status Call::decode(std::string_view message, void* value, std::size_t& value_bytes) {
  const Options& options = lane_.options();
  Decoding decoding{scratch_, !options.ignore_unknown_fields,
                    value_growth_limit * options.max_message_bytes};
  try {
    Status status = codecs_.request->decode(message, value, decoding);
    value_bytes = decoding.value_bytes;
    return status;
  } catch (...) {
    return binding_.status_for_current_exception();
  }
}

Status Call::decode_item(Message message, void* item) {
  scratch_.clear();
  request_compressed_ = message.compressed;
  std::size_t value_bytes = 0;
  return decode(message.bytes, item, value_bytes);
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
