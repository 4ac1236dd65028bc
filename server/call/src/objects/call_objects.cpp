#include <fmt/format.h>

#include <byname/call/call.hpp>
#include <byname/call/objects/call_objects.hpp>
#include <byname/call/objects/callback_line.hpp>
#include <byname/schema/dispatcher.hpp>
#include <ranges>

#include "objects/pipe_function.hpp"

namespace byname::detail {
namespace {

/// The first object to be sent takes the chosen reference, so no other output may hold one.
bool is_one_object(const Signature& signature) {
  Type reply = signature.reply.wire();
  if (signature.has_outputs) {
    for (const Field& output : std::views::drop(reply.fields(), 1)) {
      if (!classes_within(output.wire_type).empty()) return false;
    }
    reply = reply.fields().front().wire_type.wire();
  }
  if (reply.kind() == Kind::optional) reply = reply.element().wire();
  return reply.data().object_class != nullptr && !signature.server_streams;
}

}  // namespace

CallObjects::CallObjects(Call& call, PipeTerms* pipe)
    : ObjectSender(call.lane().pipeline().objects(), call.route().binding->objects.taking,
                   &call.lane().disposals()),
      call_(call),
      binding_(*call.route().binding),
      pipe_(pipe != nullptr ? std::move(*pipe) : PipeTerms()),
      held_by_(pipe != nullptr ? *pipe_.objects : nullptr),
      next_waiter_(binding_.method.coroutine ? nullptr : pipe_.within.get()) {
  lineage_.pipe = held_by_.get();
  lineage_.roles = binding_.method.roles;
  lineage_.independent = binding_.method.independent;
  if (!pipe_.result_reference.empty()) {
    chosen_ = ReferenceId::parse(std::exchange(pipe_.result_reference, {}));
    if (!chosen_ || !is_one_object(binding_.signature)) {
      throw Error(Code::invalid_argument,
                  "result_reference is 32 lower-case hexadecimal digits, for a method whose result "
                  "is one object");
    }
  }
  if (binding_.signature.client_streams) {
    if (binding_.signature.takes_self) receive_self_from_metadata();
    settle_turn().check();
  }
}

void CallObjects::receive_self_from_metadata() {
  const auto reference = call_.origin()->metadata.find(v1::self_key);
  if (!reference) {
    throw Error(Code::invalid_argument,
                fmt::format("{} reads a stream, so give its object in the metadata \"{}\"",
                            binding_.name, v1::self_key));
  }
  receive(*reference, {*binding_.objects.receiver, binding_.method.takes_const_object, true});
}

std::shared_ptr<void> CallObjects::receive(std::string_view reference, WantedObject wanted) {
  if (reference.empty()) {
    throw Error(Code::invalid_argument,
                "expected a " + wanted.of.name() + ", got a null reference");
  }
  HeldObject& held = *keep_using(&table_.begin_use(reference, call_.permit().caller()));
  void* object = held.grant->of->as(wanted.of, held.object.get());
  if (object == nullptr) {
    throw Error(Code::invalid_argument,
                fmt::format("expected a {}, got a {}", wanted.of.name(), held.grant->of->name()));
  }
  if (held.grant->is_const && !wanted.may_be_const) {
    throw Error(Code::failed_precondition, fmt::format("this {} is const, and {} may change it",
                                                       wanted.of.name(), binding_.name));
  }
  if (!wanted.is_self) return {held.object, object};
  self_ = &held;
  receiver_ = binding_.upcast(object);
  return nullptr;
}

std::shared_ptr<RemoteFunction> CallObjects::function(std::uint64_t id, const CallbackType& type) {
  if (is_leased()) {
    throw Error(Code::failed_precondition,
                "a callback needs a pipe, which byname's C++ and Python clients have");
  }
  const auto lent = std::ranges::find(pipe_.callbacks, id, &LentCallback::id);
  if (lent == pipe_.callbacks.end()) {
    throw Error(Code::invalid_argument, fmt::format("{} is not among the call's callbacks", id));
  }
  // `self` may have yet to be decoded.
  auto function = std::make_shared<PipeFunction>(call_, *lent, held_by_, type);
  functions_.push_back(function);
  return function;
}

Status CallObjects::settle_turn() {
  for (const auto& function : std::exchange(functions_, {})) {
    if (self_ != nullptr) function->set_receiver(self_->id);
  }
  pipe_.callbacks.clear();

  boost::container::small_vector<TurnQueue*, 4> turns;
  const bool concurrent = binding_.method.concurrent;
  if (self_ == nullptr && !concurrent) turns.push_back(&binding_.service.turn());
  // An object that is an argument too needs its turn, even for a concurrent method.
  bool skips_self = concurrent;
  for (const HeldObject* held : used_) {
    if (held != self_ || !std::exchange(skips_self, false)) turns.push_back(held->turn);
  }
  std::ranges::sort(turns);
  turns.erase(std::unique(turns.begin(), turns.end()), turns.end());
  if (turns.size() <= 1) {
    turn_ = turns.empty() ? nullptr : turns.front();
    return {};
  }

  const auto free = std::ranges::partition(turns, std::not_fn(&TurnQueue::runs_anywhere));
  if (free.begin() - turns.begin() > 1) {
    return {Code::failed_precondition,
            binding_.name + " was given objects whose methods run on different threads"};
  }
  std::vector<std::shared_ptr<TurnQueue>> all;
  for (TurnQueue* turn : turns) all.push_back(turn->shared_from_this());
  several_turns_ = TurnQueue::of_several(std::move(all));
  turn_ = several_turns_.get();
  return {};
}

const void* CallObjects::order() const {
  return self_ != nullptr ? self_->turn : &binding_.service.turn();
}

bool CallObjects::offer_to_waiter(Task& task) {
  while (CallbackWait* wait = next_waiter_) {
    next_waiter_ = wait->outer.get();
    // A thread serves only its innermost wait.
    if (std::ranges::count(threads_offered_, wait->thread) > 0) continue;
    threads_offered_.push_back(wait->thread);
    if (wait->offer(task)) return true;
  }
  return false;
}

Status CallObjects::find_room() {
  if (!binding_.objects.gives_objects) return {};
  try {
    if (lineage_.account != nullptr) {
      table_.check_room(*lineage_.account);
    } else {
      lineage_.account =
          &table_.reserve(call_.permit().caller(), call_.origin()->peer->address, chosen_);
    }
    return {};
  } catch (const Error& error) {
    return error;
  }
}

void CallObjects::check_item_size(std::size_t bytes) const {
  if (bytes + call_.context().headers.byte_size() < pipe_.most_item_bytes) return;
  throw Error(Code::resource_exhausted,
              fmt::format("an item takes {} bytes, which is over max_reply_bytes", bytes));
}

std::string CallObjects::send(SentObject sent) {
  // A decoder converts a key back to look for a NaN in it.
  if (lineage_.account == nullptr) return sent.of.name();
  if (!std::exchange(has_lineage_, true)) {
    std::vector<HeldObject*> arguments;
    std::ranges::remove_copy(used_, std::back_inserter(arguments), self_);
    if (!arguments.empty()) lineage_.arguments = table_.keep(std::move(arguments));
    lineage_.maker = self_ != nullptr ? self_ : keep_using(table_.begin_use(binding_.service));
  }
  return ObjectSender::send(std::move(sent));
}

}  // namespace byname::detail
