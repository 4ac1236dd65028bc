#include "late_binding.hpp"

#include <byname/reflection/names.hpp>

#include "dispatcher_messages.hpp"

namespace byname::detail::remote {
namespace {

void bind_to_target(PendingCall& call, std::shared_ptr<Target> target) {
  call.target = std::move(target);
  Unbound& unbound = *call.attachments->unbound;
  if (unbound.only_resolves) {
    call.binding = call.target->binding();
    return;
  }
  const std::unique_ptr<ArgumentCopies> copies = std::move(unbound.copies);
  encode_call(call, copies ? copies->arguments() : Arguments(), nullptr);
}

void rebind_to(PendingCall& call, std::shared_ptr<const UsageBinding> binding) {
  call.stale = false;
  encode_call_again(call, call.attachments.get(), std::move(binding));
}

}  // namespace

bool has_only_resolved(const PendingCall& call) {
  return call.binding && call.attachments && call.attachments->unbound &&
         call.attachments->unbound->only_resolves;
}

bool bind_if_known(PendingCall& call, MethodCache& methods) {
  if (call.stale) {
    auto current = call.target->binding();
    if (current == call.binding) return false;
    rebind_to(call, std::move(current));
    return true;
  }
  const Unbound& unbound = *call.attachments->unbound;
  if (!unbound.cached) return false;
  auto target =
      methods.find(name_of(call), [&](const Usage& usage) { return usage == unbound.usage; });
  if (!target) return false;
  bind_to_target(call, std::move(target));
  return true;
}

EncodedBytes signature_question(const PendingCall& call) {
  // It shares its pipe, which a message over the server's limit would end.
  constexpr std::size_t longest_name = 16 << 10;
  v1::ResolveRequest question{name_of(call)};
  if (question.name.size() > longest_name) {
    throw Error(Code::unimplemented, "unknown method " + quoted(question.name));
  }
  return encode_question(question);
}

void bind_to(PendingCall& call, v1::MethodInfo method, MethodCache& methods) {
  if (call.stale) return rebind_to(call, call.target->rebind(std::move(method)));
  const Unbound& unbound = *call.attachments->unbound;
  bind_to_target(call, unbound.cached ? methods.add(name_of(call), std::move(method), unbound.usage)
                                      : own_target(std::move(method), unbound.usage));
}

}  // namespace byname::detail::remote
