#include <fmt/format.h>

#include <algorithm>
#include <byname/dispatch/detail/binding.hpp>
#include <byname/dispatch/detail/object_turns.hpp>
#include <byname/dispatch/detail/roles.hpp>
#include <byname/execution/turn_queue.hpp>

#include "objects/object_change.hpp"

namespace byname::detail {
namespace {

/// A lease is counted in these, so that a record needs only 32 bits for it.
constexpr std::chrono::milliseconds lease_tick(25);

/// Claims from the start of the whole object to the end of the part that `object` points to.
TurnQueue& claim_for(const void* whole, const void* object, std::size_t size, TurnQueue* chosen) {
  const auto offset =
      static_cast<std::size_t>(static_cast<const char*>(object) - static_cast<const char*>(whole));
  try {
    return claim_turn(whole, offset + size, chosen, false);
  } catch (const std::invalid_argument&) {
    throw Error(Code::failed_precondition, "parts of the object already have different turns");
  }
}

HeldObject* count_use(HeldObject* held) {
  ++held->holds;
  ++held->calls;
  return held;
}

[[noreturn]] void refuse_taken_reference() {
  throw Error(Code::already_exists, "result_reference is in use; choose it at random");
}

}  // namespace

bool ObjectTable::InOrder::operator()(const ObjectAccount& a, const ObjectAccount& b) const {
  return std::tie(a.anonymous, a.name) < std::tie(b.anonymous, b.name);
}

bool ObjectTable::InOrder::operator()(const ObjectGrant& a, const ObjectGrant& b) const {
  return std::tie(a.of, a.is_const, a.roles) < std::tie(b.of, b.is_const, b.roles);
}

ObjectTable::ObjectTable(const Options& options, std::shared_ptr<Workers> workers)
    : most_per_caller_(options.max_objects),
      lease_(options.object_lease),
      workers_(std::move(workers)) {}

// Using.

HeldObject* ObjectTable::find(ReferenceId id) const {
  const auto found = references_.find(id);
  return found != references_.end() ? *found : nullptr;
}

HeldObject* ObjectTable::find(std::string_view reference, const Caller* caller) const {
  const auto id = ReferenceId::parse(reference);
  HeldObject* held = id ? find(*id) : nullptr;
  if (held == nullptr) return nullptr;
  const ObjectAccount& owner = *held->account;
  const bool owns =
      caller != nullptr ? !owner.anonymous && owner.name == caller->name : owner.anonymous;
  return owns ? held : nullptr;
}

HeldObject& ObjectTable::begin_use(std::string_view reference, const Caller* caller) {
  const std::lock_guard lock(mutex_);
  HeldObject* held = find(reference, caller);
  if (held == nullptr) {
    throw Error(Code::not_found,
                "no such object: its reference was released, has expired, or was given to another "
                "caller or by another server");
  }
  if (!holds_roles(caller, held->grant->roles)) {
    throw Error(Code::permission_denied,
                "the caller has lost a role that it needed to get this object");
  }
  return *count_use(held);
}

HeldObject* ObjectTable::begin_use(ReferenceId id) {
  const std::lock_guard lock(mutex_);
  HeldObject* held = find(id);
  return held != nullptr ? count_use(held) : nullptr;
}

HeldObject* ObjectTable::begin_use(const Service& named) {
  std::unique_lock lock(mutex_);
  // One with no holds is on its way to its end.
  if (const auto found = named_makers_.find(&named);
      found != named_makers_.end() && found->second->holds > 0) {
    return count_use(found->second);
  }
  lock.unlock();
  Service::Kept kept = named.keep();
  if (!kept.object) return nullptr;
  auto maker = std::make_unique<NamedMaker>();
  maker->service = named.shared_from_this();
  // This joins the service's own claim, and so keeps all of that.
  maker->turn = &claim_for(kept.address, kept.object.get(), 1, kept.turn.get());
  maker->object = std::move(kept.object);
  maker->calls = 1;
  lock.lock();
  return named_makers_[&named] = maker.release();
}

void ObjectTable::finish(std::span<HeldObject* const> used, const Lineage& lineage,
                         LaneDisposals* lane) {
  Change change(*this, lane);
  for (HeldObject* held : used) {
    --held->calls;
    if (held->leased) touch(*held, Clock::now());
    change.drop(*held);
  }
  change.drop(lineage.arguments);
  if (lineage.account != nullptr) refund(*lineage.account);
}

// Making.

const ObjectAccount& ObjectTable::reserve(const Caller* caller, std::string_view peer,
                                          const std::optional<ReferenceId>& chosen) {
  ObjectAccount key{caller == nullptr, caller != nullptr
                                           ? caller->name
                                           : std::string(peer.substr(0, peer.rfind(':')))};
  const std::lock_guard lock(mutex_);
  if (chosen && find(*chosen) != nullptr) refuse_taken_reference();
  const ObjectAccount& account = *accounts_.insert(std::move(key)).first;
  if (account.count >= most_per_caller_) refuse_for_quota();
  ++account.count;
  return account;
}

void ObjectTable::check_room(const ObjectAccount& account) const {
  const std::lock_guard lock(mutex_);
  if (account.count > most_per_caller_) refuse_for_quota();
}

void ObjectTable::refuse_for_quota() const {
  throw Error(Code::resource_exhausted,
              fmt::format("the caller holds {} objects already (--max-objects); release some",
                          most_per_caller_));
}

void ObjectTable::refund(const ObjectAccount& account) {
  if (--account.count == 0) accounts_.erase(accounts_.find(account));
}

KeptArguments* ObjectTable::keep(std::vector<HeldObject*> arguments) {
  std::ranges::sort(arguments);
  auto* kept =
      new KeptArguments{1, {arguments.begin(), std::unique(arguments.begin(), arguments.end())}};
  const std::lock_guard lock(mutex_);
  for (HeldObject* held : kept->objects) {
    ++held->holds;
    for (; held != nullptr && !held->was_kept; held = held->maker) held->was_kept = true;
  }
  return kept;
}

void ObjectTable::add(ReferenceId id, SentObject& sent, const Lineage& lineage) {
  HeldObject* maker = lineage.maker;
  const bool of_reference = maker != nullptr && maker->grant != nullptr;
  ObjectGrant grant{&sent.of, sent.is_const, {lineage.roles.begin(), lineage.roles.end()}};
  if (of_reference) {
    for (const std::string& role : maker->grant->roles) {
      if (std::ranges::count(grant.roles, role) == 0) grant.roles.push_back(role);
    }
  }
  // A borrowed object owns nothing, but a method that is given it may keep the pointer.
  if (sent.object.use_count() == 0 && maker != nullptr) {
    sent.object = {maker->object, sent.object.get()};
  }
  TurnQueue* const shared_turn = maker != nullptr && !lineage.independent ? maker->turn : nullptr;
  if (lineage.independent && of_reference) maker = nullptr;

  auto record = std::make_unique<HeldObject>();
  record->id = id;
  Change change(*this);
  record->grant = &*grants_.insert(std::move(grant)).first;
  if (!references_.insert(record.get()).second) refuse_taken_reference();
  try {
    record->turn = &claim_for(sent.whole, sent.object.get(), sent.of.size, shared_turn);
  } catch (...) {
    references_.erase(record.get());
    throw;
  }

  HeldObject& held = *record.release();
  held.object = std::move(sent.object);
  ++held.grant->alive;
  held.account = lineage.account;
  ++held.account->count;
  held.arguments = lineage.arguments;
  if (held.arguments != nullptr) ++held.arguments->holds;
  held.maker = maker;
  if (maker != nullptr) ++maker->holds;
  held.leased = lineage.pipe == nullptr;
  if (held.leased) ++leased_count_;

  const bool is_child = maker != nullptr && of_reference;
  if (is_child && maker->released) return change.release(held, ReleaseCause::with_maker);
  if (closed_ || (!held.leased && lineage.pipe->ended)) {
    return change.release(held, ReleaseCause::disconnected);
  }
  if (is_child) maker->children.push_back(held);
  held.leased ? touch(held, Clock::now()) : lineage.pipe->held.push_back(held);
}

// Releasing.

void ObjectTable::release(std::span<const std::string_view> references, const Caller* caller,
                          LaneDisposals& lane) {
  Change change(*this, &lane);
  for (const std::string_view reference : references) {
    if (HeldObject* held = find(reference, caller)) change.release(*held, ReleaseCause::released);
  }
}

void ObjectTable::release_undelivered(std::span<const ReferenceId> ids) {
  Change change(*this);
  for (const ReferenceId id : ids) {
    if (HeldObject* held = find(id)) change.release(*held, ReleaseCause::undelivered);
  }
}

void ObjectTable::release_all(PipeObjects& pipe) {
  Change change(*this);
  pipe.ended = true;
  while (!pipe.held.empty()) change.release(pipe.held.back(), ReleaseCause::disconnected);
}

bool ObjectTable::renew(std::string_view reference, const Caller* caller) {
  const std::lock_guard lock(mutex_);
  HeldObject* held = find(reference, caller);
  if (held != nullptr) touch(*held, Clock::now());
  return held != nullptr;
}

std::uint32_t ObjectTable::tick_of(Clock::time_point time) const {
  return static_cast<std::uint32_t>((time - began_) / lease_tick);
}

void ObjectTable::touch(HeldObject& held, Clock::time_point now) {
  if (!held.leased || held.released) return;
  held.used_at = tick_of(now);
  held.ObjectHook<ByHolder>::unlink();
  leased_.push_back(held);
}

std::optional<Clock::time_point> ObjectTable::expire() {
  Change change(*this);
  const Clock::time_point now = Clock::now();
  while (!leased_.empty()) {
    HeldObject* held = &leased_.front();
    // It may have been used at the very end of its tick.
    const Clock::duration left = lease_ + lease_tick - lease_tick * (tick_of(now) - held->used_at);
    if (left > Clock::duration()) return now + left;
    held->ObjectHook<ByHolder>::unlink();
    // A maker that has run out lasts as long as its children, so no use has to renew them all.
    while (held != nullptr && held->children.empty()) {
      if (held->calls > 0) {
        touch(*held, now);
        break;
      }
      HeldObject* maker = held->ObjectHook<ByMaker>::is_linked() ? held->maker : nullptr;
      change.release(*held, ReleaseCause::expired);
      const bool has_run_out =
          maker != nullptr && maker->leased && !maker->ObjectHook<ByHolder>::is_linked();
      held = has_run_out ? maker : nullptr;
    }
  }
  // Any that are left may be renewed at any time, by the release of a child.
  return leased_count_ > 0 ? std::optional(now + lease_) : std::nullopt;
}

bool ObjectTable::has_queued_disposal(TurnQueue* turn) const {
  const std::lock_guard lock(mutex_);
  const auto queued = queued_disposals_.find(turn);
  return queued != queued_disposals_.end() && queued->second != nullptr;
}

ObjectCounts ObjectTable::counts() const {
  const std::lock_guard lock(mutex_);
  ObjectCounts counts{{}, releases_};
  for (const ObjectGrant& grant : grants_) counts.alive[grant.of->name()] += grant.alive;
  return counts;
}

}  // namespace byname::detail
