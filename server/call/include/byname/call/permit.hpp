#pragma once

#include <byname/call/call_spec.hpp>
#include <byname/call/lane.hpp>
#include <byname/call/route.hpp>

namespace byname::detail {

class Call;
class DispatchMeter;

/// A caller's right to one call: checked when it opens, and again whenever the callers change.
/// A stream's also ends when its caller expires.
class Permit final : private Revocable {
 public:
  /// The route that `spec` names, valid until the lane next finds one, if its sender may take it.
  static Result<const std::shared_ptr<Route>*> find_route(Lane& lane, const CallSpec& spec,
                                                          DispatchMeter& meter);

  /// After `find_route`. It fails the call if its caller loses the right.
  Permit(Call& call, Lane& lane, const Origin& origin) : call_(call), caller_(origin.caller) {
    if (caller_) lane.watch(*this);
  }

  /// Once the call is whole.
  void watch_expiry() {
    if (caller_ && caller_->expires) [[unlikely]] {
      expires_ = caller_->expires;
      set_expiry_timer();
    }
  }

  /// As it was when the call opened. Null for an anonymous one.
  const Caller* caller() const { return caller_.get(); }

 private:
  struct Expiry final : Timer {
    explicit Expiry(Call& of) : call(of) {}
    void expire() override;
    Call& call;
    Clock::time_point at;
    /// Whether the connection had calls open when a pipe was last looked at.
    bool has_calls = true;
  };

  void check_access() override;
  void set_expiry_timer();

  Call& call_;
  const std::shared_ptr<const Caller> caller_;
  /// As the authenticator last said.
  decltype(Caller::expires) expires_;
  std::unique_ptr<Expiry> expiry_;
};

}  // namespace byname::detail
