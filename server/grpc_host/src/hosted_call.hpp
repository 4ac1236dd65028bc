#pragma once

#include <grpcpp/generic/async_generic_service.h>

#include "host_lane.hpp"

namespace byname::detail {

/// Carries one grpc++ call to the pipeline. The reactor deletes itself.
grpc::ServerGenericBidiReactor* host_call(HostLane& lane,
                                          grpc::GenericCallbackServerContext& context,
                                          std::shared_ptr<Origin> origin);

}  // namespace byname::detail
