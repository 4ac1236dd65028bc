#pragma once

#include <functional>

struct grpc_call;

namespace byname::detail {

/// After a failed read, finds out whether the caller really ended its stream. grpc++ reports a
/// message that it refused just as it reports the end, and only later that it cancelled the call;
/// the core library tells the two apart. `answer` is called once, soon, on a grpc++ thread.
void probe_end(grpc_call* call, std::function<void(bool complete)> answer);

}  // namespace byname::detail
