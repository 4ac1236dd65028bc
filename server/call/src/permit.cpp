#include <byname/call/built_in_names.hpp>
#include <byname/call/call.hpp>
#include <byname/call/permit.hpp>

#include "router.hpp"

namespace byname::detail {
namespace {

/// Settles `origin.caller`, and returns the refusal if there is one.
const Status& identify(const Authenticator* authenticator, Origin& origin) {
  if (origin.parent) {
    const Status& status = identify(authenticator, *origin.parent);
    origin.caller = origin.parent->caller;
    return status;
  }
  if (authenticator != nullptr && origin.authenticated_at != authenticator->generation()) {
    origin.authenticated_at = authenticator->generation();
    auto caller = authenticator->authenticate(origin);
    origin.authentication = caller.status();
    origin.caller = caller.ok() ? std::move(*caller) : nullptr;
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
  const Status& authentication = identify(lane.pipeline().authenticator(), *spec.origin);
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

void Permit::check_access() {
  Origin& origin = *call_.origin();
  const Status& refusal = identify(call_.lane().pipeline().authenticator(), origin);
  if (!refusal.ok()) return call_.fail(refusal);
  const Caller* now = origin.caller.get();
  const auto lost = [now](const std::string& role) {
    return now == nullptr || std::ranges::count(now->roles, role) == 0;
  };
  // A stream that looks at its caller would go on seeing the old roles. A pipe does not: each of
  // its calls is checked by itself.
  const Route& route = call_.route();
  const bool sees_old_roles = call_.channel() != nullptr && route.takes_context &&
                              route.binding->service.name() != dispatcher_service_name &&
                              std::ranges::any_of(caller_->roles, lost);
  if (sees_old_roles || !route.binding->allows(now)) {
    call_.fail({Code::permission_denied, "the caller lost a role during the call"});
  }
}

}  // namespace byname::detail
