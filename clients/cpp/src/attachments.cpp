#include "attachments.hpp"

#include <fmt/format.h>

#include "batch_pipe.hpp"
#include "pipe_items.hpp"
#include "target.hpp"

namespace byname::detail::remote {
namespace {

void name_promised_class(const Attachments& attachments, const UsageBinding& binding) {
  if (!attachments.promised) return;
  if (binding.result_class() == nullptr) {
    throw Error(Code::invalid_argument,
                binding.name() + " has other objects among its outputs; take them all as a tuple");
  }
  attachments.promised->class_name = binding.result_class();
}

}  // namespace

Attachments& attach(PendingCall& call) {
  if (!call.attachments) call.attachments = std::make_shared<Attachments>();
  return *call.attachments;
}

std::shared_ptr<HeldReference> parent_of_results(const PendingCall& call) {
  if (!call.attachments || call.attachments->objects.empty()) return nullptr;
  return call.binding->takes_self() ? call.attachments->objects.front() : nullptr;
}

ObjectList adopt_results(const PendingCall& call, std::string_view message,
                         const std::shared_ptr<PipeLink>& link) {
  if (call.binding->gives_references()) link->pipe->pin();
  if (!call.binding->gives_objects()) return {};
  return adopt_objects(call.binding->reply_objects(), message, link,
                       call.binding->independent() ? nullptr : parent_of_results(call),
                       call.attachments ? call.attachments->promised : nullptr);
}

std::string name_of(const PendingCall& call) {
  if (call.binding) return call.binding->name();
  const Attachments& attachments = *call.attachments;
  const std::string* const class_name =
      attachments.has_receiver ? attachments.objects.front()->class_name.load() : nullptr;
  return (class_name != nullptr ? *class_name + '.' : "") + attachments.unbound->name;
}

void break_promise(const PendingCall& call, std::string_view name) {
  HeldReference* const promised = call.attachments ? call.attachments->promised.get() : nullptr;
  if (promised == nullptr) return;
  if (promised->failure.ok()) {
    const bool has_name = call.binding || call.attachments->unbound;
    promised->failure = {call.status.code(),
                         fmt::format("this call uses the result of {}, which failed: {}",
                                     has_name ? name_of(call) : name, call.status.message())};
  }
  promised->pending = false;
}

Status cause_of_stop(const EncodedRequest& call) {
  return Deadline::clock::now() >= call.deadline ? deadline_passed() : caller_cancelled();
}

void encode_call(PendingCall& call, Arguments arguments, const ClientSession* sender) {
  call.binding = call.target->binding();
  const UsageBinding& binding = *call.binding;
  if (binding.involves_objects()) name_promised_class(attach(call), binding);
  if (binding.client_streaming()) return;
  std::optional<ObjectScope> scope;
  if (binding.sends_remotes()) scope.emplace(call.attachments->objects).sender = sender;
  call.bytes = binding.encode(arguments);
}

void encode_call_again(EncodedRequest& call, Attachments* attachments,
                       std::shared_ptr<const UsageBinding> binding) {
  std::optional<ObjectScope> scope;
  if (attachments != nullptr) {
    name_promised_class(*attachments, *binding);
    scope.emplace(attachments->objects);
  }
  call.bytes = binding->encode_again(*call.binding, call.bytes.view());
  call.binding = std::move(binding);
}

void conclude(PendingCall& call) {
  if (CallbackGroup* const group = callbacks_of(call)) {
    group->concluded = true;
    if (group->decided.exchange(true) && call.status.ok()) call.status = cause_of_stop(call);
    if (!group->failure.ok()) call.status = group->failure;
    if (!call.status.ok()) group->revoked = true;
  }
  call.report(call.status);
  if (call.attachments && call.attachments->stream) {
    call.attachments->stream->end(call.status, call.reply_metadata);
  }
}

}  // namespace byname::detail::remote
