#include "logging/access_log.hpp"
#include "pipeline/call.hpp"
#include "pipeline/channel.hpp"
#include "pipeline/router.hpp"
#include "services/built_ins.hpp"

// A call's beginning and end: finding its method, admitting it, and letting its object go.

namespace byname::detail {
namespace {

/// One call in this many has its method timed.
constexpr std::uint32_t timing_interval = 16;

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

Status logged_refusal(const Lane& lane, const CallSpec& spec, Status refusal) {
  if (const AccessLog* log = lane.pipeline().access_log()) {
    log->write(spec.name.empty() ? std::to_string(spec.id) : spec.name, *spec.origin,
               spec.origin->caller.get(), refusal.code(), {});
  }
  return refusal;
}

}  // namespace

Result<Call*> Call::open(Lane& lane, CallSpec spec, CallObserver& observer) {
  const Status& authentication = lane.identify(*spec.origin);
  const Caller* caller = spec.origin->caller.get();
  ThreadState& thread = thread_state();
  DispatchMeter meter(thread);
  while (true) {
    const std::shared_ptr<Route>& route = lane.router().find(spec.name, spec.id, meter);
    if (!route) meter.take(Path::miss);
    if (!authentication.ok() && !(route && route->needs_no_identity)) [[unlikely]] {
      lane.stats().refused(Refusal::unauthenticated);
      return logged_refusal(lane, spec, authentication);
    }
    if (!route || !route->binding->allows(caller) ||
        (spec.id != 0 && !spec.name.empty() && spec.name != route->binding->name)) [[unlikely]] {
      return logged_refusal(lane, spec, lane.router().unknown(spec.name, spec.id, caller));
    }
    const std::shared_ptr<const Binding>& binding = route->binding;
    if (Status s = check_streams(*binding, spec.carries); !s.ok()) {
      return logged_refusal(lane, spec, std::move(s));
    }

    const Pin pin(thread, binding->object_index);
    if (!binding->service.exposed()) [[unlikely]] {
      continue;
    }
    try {
      return new Call(lane, route, spec, observer);
    } catch (...) {
      return logged_refusal(lane, spec, binding->status_for_current_exception());
    }
  }
}

Call::Call(Lane& lane, std::shared_ptr<Route> route, CallSpec& spec, CallObserver& observer)
    : lane_(lane),
      observer_(&observer),
      route_(std::move(route)),
      binding_(*route_->binding),
      codecs_(route_->codecs(spec.format)),
      origin_(std::move(spec.origin)),
      share_(*origin_->peer->share),
      caller_(origin_->caller),
      deadline_(spec.deadline),
      opened_at_(lane.now()),
      heard_at_(opened_at_),
      intake_(*this, share_,
              route_->built_in ? nullptr : &share_.budget->of_object(binding_.object_index)),
      hold_(share_, Holding::aside),
      timed_(route_->opened++ % timing_interval == 0),
      slow_(route_->speed.slow()),
      expected_time_(route_->speed.last_time()),
      frame_(std::in_place, binding_.layout) {
  if (!std::exchange(route_->has_been_called, true)) [[unlikely]] {
    route_->reply_size.guess(signature().reply, lane.options().max_message_bytes);
  }
  if (route_->takes_context) stop_ = std::stop_source();
  if (caller_) lane.revocable_.push_back(*this);
  if (deadline_) lane.set_timer(*this, *deadline_);
  // Ordered with withdrawal by the pin that `open` holds meanwhile.
  count_call(thread_state().calls_in_flight[binding_.object_index], 1);
  lane.stats().calls_in_flight.add();
  ++lane.calls_opened_;
  if (!route_->built_in) ++share_.open_calls;
  hold_.set(sizeof(Call));
}

void Call::check_access() {
  if (const Status& refusal = lane_.identify(*origin_); !refusal.ok()) return fail(refusal);
  const Caller* now = origin_->caller.get();
  const auto lost = [now](const std::string& role) {
    return now == nullptr || std::ranges::count(now->roles, role) == 0;
  };
  // A stream that looks at its caller would go on seeing the old roles. A pipe does not: each of
  // its calls is checked by itself.
  const bool sees_old_roles = channel_ && route_->takes_context &&
                              binding_.service.name() != dispatcher_service_name &&
                              std::ranges::any_of(caller_->roles, lost);
  if (sees_old_roles || !binding_.allows(now)) {
    fail({Code::permission_denied, "the caller lost a role during the call"});
  }
}

Call::~Call() {
  if (!route_->built_in) --share_.open_calls;
  // So that a program which has stopped its server sees what the methods wrote.
  lane_.stats().calls_in_flight.add(-1, std::memory_order_release);
  count_call(thread_state().calls_in_flight[binding_.object_index], -1);
}

}  // namespace byname::detail
