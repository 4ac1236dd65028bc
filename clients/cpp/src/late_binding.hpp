#pragma once

#include "attachments.hpp"
#include "method_cache.hpp"

// How the batcher binds a call that came to it unresolved, or whose signature the server refused.
// Those that bind throw `Error` if the call does not fit its method.

namespace byname::detail::remote {

inline bool needs_binding(const PendingCall& call) {
  return call.stale || (!call.binding && call.attachments->unbound);
}

/// Whether the call has its target, and was made for nothing else.
bool has_only_resolved(const PendingCall& call);

/// Returns false if the server has to be asked.
bool bind_if_known(PendingCall& call, MethodCache& methods);
/// A ResolveRequest.
EncodedBytes signature_question(const PendingCall& call);
void bind_to(PendingCall& call, v1::MethodInfo method, MethodCache& methods);

}  // namespace byname::detail::remote
