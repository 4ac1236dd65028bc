#include "end_probe.hpp"

#include <grpc/byte_buffer.h>
#include <grpc/grpc.h>

#include <memory>

namespace byname::detail {
namespace {

struct EndProbe : grpc_completion_queue_functor {
  grpc_call* call;
  std::function<void(bool)> answer;
  grpc_byte_buffer* message = nullptr;
};

void finish_probe(grpc_completion_queue_functor* functor, int ok) {
  const std::unique_ptr<EndProbe> probe(static_cast<EndProbe*>(functor));
  const bool complete = ok != 0 && probe->message == nullptr &&
                        grpc_call_failed_before_recv_message(probe->call) == 0;
  grpc_byte_buffer_destroy(probe->message);
  grpc_call_unref(probe->call);
  probe->answer(complete);
}

}  // namespace

void probe_end(grpc_call* call, std::function<void(bool complete)> answer) {
  auto* probe = new EndProbe{{}, call, std::move(answer)};
  probe->functor_run = &finish_probe;
  grpc_op read{};
  read.op = GRPC_OP_RECV_MESSAGE;
  read.data.recv_message.recv_message = &probe->message;
  grpc_call_ref(call);
  if (grpc_call_start_batch(call, &read, 1, probe, nullptr) != GRPC_CALL_OK) finish_probe(probe, 0);
}

}  // namespace byname::detail
