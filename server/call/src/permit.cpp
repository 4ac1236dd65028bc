#include <byname/call/built_in_names.hpp>
#include <byname/call/call.hpp>
#include <byname/call/permit.hpp>
#include <byname/dispatch/detail/roles.hpp>

#include "router.hpp"

namespace byname::detail {
namespace {

/// How often an expired caller's pipe is looked at, while its last calls finish.
constexpr std::chrono::milliseconds expired_pipe_interval(20);

Status credentials_expired() { return {Code::unauthenticated, "the credentials have expired"}; }

/// Settles `origin.caller`, and returns the refusal if there is one.
const Status& identify(Lane& lane, Origin& origin) {
  if (origin.parent) {
    const Status& status = identify(lane, *origin.parent);
    origin.caller = origin.parent->caller;
    return status;
  }
  const Authenticator* authenticator = lane.pipeline().authenticator();
  if (authenticator == nullptr) return origin.authentication;
  if (origin.authenticated_at != authenticator->generation()) {
    origin.authenticated_at = authenticator->generation();
    auto caller = authenticator->authenticate(origin, lane.known_callers());
    origin.authentication = caller.status();
    origin.caller = caller.ok() ? std::move(*caller) : nullptr;
  }
  if (origin.caller && origin.caller->expires &&
      *origin.caller->expires <= std::chrono::system_clock::now()) [[unlikely]] {
    origin.authentication = credentials_expired();
    origin.caller = nullptr;
  }
  return origin.authentication;
}

Status check_streams(const Binding& binding, Carries carries) {
  if (binding.signature.client_streams && carries != Carries::all_streams) {
    return {Code::failed_precondition,
            binding.name + " reads a stream of requests, so call it over gRPC by its own path"};
  }
  if (binding.signature.server_streams && carries == Carries::no_streams) {
    return {Code::failed_precondition,
            binding.name + " streams its replies, so call it over gRPC by its own path, or with " +
                "POST /rpc/" + binding.name};
  }
  return {};
}

}  // namespace

Result<const std::shared_ptr<Route>*> Permit::find_route(Lane& lane, const CallSpec& spec,
                                                         DispatchMeter& meter) {
  const Status& authentication = identify(lane, *spec.origin);
  const Caller* caller = spec.origin->caller.get();
  const std::shared_ptr<Route>& route = lane.router().find(spec.name, spec.id, meter);
  if (!route) meter.take(Path::miss);
  if (!authentication.ok() && !(route && route->needs_no_identity)) [[unlikely]] {
    lane.stats().refused(Refusal::unauthenticated);
    return authentication;
  }
  if (!route || !route->binding->allows(caller) ||
      (spec.id != 0 && !spec.name.empty() && spec.name != route->binding->name)) [[unlikely]] {
    return lane.router().unknown(spec.name, spec.id, caller);
  }
  if (Status s = check_streams(*route->binding, spec.carries); !s.ok()) return s;
  return &route;
}

void Permit::set_expiry_timer() {
  const Signature& signature = call_.signature();
  expiry_ = nullptr;
  if (!expires_ || (!signature.client_streams && !signature.server_streams)) return;
  const auto left = std::min<Clock::duration>(*expires_ - std::chrono::system_clock::now(),
                                              std::chrono::years(100));
  expiry_ = std::make_unique<Expiry>(call_);
  expiry_->at = Clock::now() + left;
  call_.lane().loop().set_timer(*expiry_, expiry_->at);
}

void Permit::Expiry::expire() {
  Lane& lane = call.lane();
  // A pipe's new calls are refused by now, but those that are running are owed their replies, and
  // the last of those needs a moment to leave.
  const bool had_calls = std::exchange(has_calls, call.share().open_calls > 0);
  if (call.signature().service != dispatcher_service_name || !(had_calls || has_calls) ||
      lane.now() - at >= lane.options().grace) {
    return call.fail(credentials_expired());
  }
  lane.loop().set_timer(*this, lane.now() + expired_pipe_interval);
  call.drain();
}

void Permit::check_access() {
  // Its last calls are owed their replies, and a timer ends its streams.
  if (expires_ && *expires_ <= std::chrono::system_clock::now()) return;
  Origin& origin = *call_.origin();
  const Status& refusal = identify(call_.lane(), origin);
  if (!refusal.ok()) return call_.fail(refusal);
  const Caller* now = origin.caller.get();
  // A stream that looks at its caller would go on seeing the old roles. A pipe does not: each of
  // its calls is checked by itself.
  const Route& route = call_.route();
  const bool sees_old_roles = call_.channel() != nullptr && route.takes_context &&
                              route.binding->service.name() != dispatcher_service_name &&
                              !holds_roles(now, caller_->roles);
  if (sees_old_roles || !route.binding->allows(now)) {
    return call_.fail({Code::permission_denied, "the caller lost a role during the call"});
  }
  expires_ = now != nullptr ? now->expires : std::nullopt;
  set_expiry_timer();
}

}  // namespace byname::detail
