#include <byname/call/call.hpp>
#include <byname/call/call_context.hpp>

namespace byname::detail {
namespace {

/// Clients refuse over 8 KiB of metadata, and the status text needs room too.
constexpr std::size_t max_reply_metadata_bytes = 4096;

/// As those clients count it: with HTTP/2's overhead, and binary values in base64.
std::size_t counted_size(Header header) {
  constexpr std::size_t overhead = 32;
  const std::size_t size = header.value.size();
  return overhead + header.key.size() + (is_binary_key(header.key) ? (size + 2) / 3 * 4 : size);
}

void add_reply_metadata(Metadata& metadata, std::string_view key, std::string_view value) {
  check_reply_metadata(key, value).check();
  std::size_t size = counted_size({key, value});
  for (const Header earlier : metadata) size += counted_size(earlier);
  if (size > max_reply_metadata_bytes) {
    throw Error(Code::internal, "a reply's headers, or its trailers, are over 4 KiB");
  }
  metadata.add(key, value);
}

struct StopRequest final : Task, Pooled {
  explicit StopRequest(std::stop_source source) : stop(std::move(source)) {}
  void run() override { std::unique_ptr<StopRequest>(this)->stop.request_stop(); }
  std::stop_source stop;
};

}  // namespace

// Whichever of these two comes second fires the token. One that was never taken has no callbacks.

std::stop_token CallContext::stop_token() {
  if (stop_state_.fetch_or(token_taken) == stop_wanted) stop_.request_stop();
  return stop_.get_token();
}

void CallContext::request_stop(Workers& helpers) {
  if (stop_state_.fetch_or(stop_wanted) == token_taken) helpers.submit(*new StopRequest(stop_));
}

std::string_view CallContext::peer() const { return call.origin()->peer->address; }

const Caller* CallContext::caller() const { return call.permit().caller(); }

std::vector<std::pair<std::string_view, std::string_view>> CallContext::metadata() const {
  std::vector<std::pair<std::string_view, std::string_view>> entries;
  for (const Origin* origin : {call.origin()->parent.get(), call.origin().get()}) {
    if (origin == nullptr) continue;
    for (const auto [key, value] : origin->metadata) {
      if (key != "authorization") entries.emplace_back(key, value);
    }
  }
  return entries;
}

void CallContext::add_header(std::string_view key, std::string_view value) {
  if (call.payload().has_replied()) {
    throw Error(Code::internal, "a header was added after the first message");
  }
  add_reply_metadata(headers, key, value);
}

void CallContext::add_trailer(std::string_view key, std::string_view value) {
  add_reply_metadata(trailers, key, value);
}

bool CallContext::request_compressed() const { return call.payload().request_compressed; }

void CallContext::compress_replies(bool enabled) { call.payload().compress_replies = enabled; }

}  // namespace byname::detail
