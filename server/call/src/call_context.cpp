#include <array>
#include <byname/call/call.hpp>
#include <byname/call/call_context.hpp>

#include "reply_limits.hpp"

namespace byname::detail {
namespace {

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

std::string_view CallContext::method() const { return call.route().binding->name; }

std::string_view CallContext::peer() const { return call.origin()->peer->address; }

const Caller* CallContext::caller() const { return call.permit().caller(); }

std::vector<std::pair<std::string_view, std::string_view>> CallContext::metadata() const {
  std::vector<std::pair<std::string_view, std::string_view>> entries;
  const Origin* own = call.origin().get();
  for (const Origin* origin : std::array<const Origin*, 2>{own->parent.get(), own}) {
    if (origin == nullptr) continue;
    for (const auto [key, value] : origin->metadata) {
      const bool is_replaced = origin != own && own->metadata.find(key).has_value();
      if (key != "authorization" && !is_replaced) entries.emplace_back(key, value);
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

void CallContext::add_thread_scope(const ThreadScope& enter) {
  thread_scopes = std::make_shared<const ThreadScopes>(ThreadScopes{thread_scopes, enter});
}

}  // namespace byname::detail
