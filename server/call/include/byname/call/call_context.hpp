#pragma once

#include <byname/call/call_spec.hpp>
#include <byname/call/thread_scopes.hpp>
#include <byname/execution/workers.hpp>

namespace byname::detail {

class Call;

/// What a method sees of its call, and what it adds to the reply.
class CallContext final : public Context {
 public:
  CallContext(Call& of, const CallSpec& spec, bool can_stop) : call(of), deadline_(spec.deadline) {
    if (can_stop) stop_ = std::stop_source();
  }

  /// For a built-in service that runs on the lane: the call behind the context that it was given.
  static CallContext& of(Context& context) { return static_cast<CallContext&>(context); }

  std::string_view method() const override;
  std::optional<Clock::time_point> deadline() const override { return deadline_; }
  std::stop_token stop_token() override;
  std::string_view peer() const override;
  const Caller* caller() const override;
  std::vector<std::pair<std::string_view, std::string_view>> metadata() const override;
  void add_header(std::string_view key, std::string_view value) override;
  void add_trailer(std::string_view key, std::string_view value) override;
  bool request_compressed() const override;
  void compress_replies(bool enabled) override;
  void add_thread_scope(const ThreadScope& enter) override;

  /// For the lane. The token fires on one of `helpers`, since its callbacks may block.
  void request_stop(Workers& helpers);

  Call& call;
  HeaderBlock headers;
  HeaderBlock trailers;
  /// Null unless an interceptor added one.
  std::shared_ptr<const ThreadScopes> thread_scopes;

  /// For the lane: the connection is being retired, and a method that can wind up early should.
  bool draining = false;
  /// Runs on the lane when that begins. The method must clear it before it ends.
  Task* on_drain = nullptr;

 private:
  static constexpr unsigned token_taken = 1;
  static constexpr unsigned stop_wanted = 2;

  const std::optional<Clock::time_point> deadline_;
  std::stop_source stop_{std::nostopstate};
  std::atomic<unsigned> stop_state_ = 0;
};

}  // namespace byname::detail
