#pragma once

#include <google/protobuf/descriptor.pb.h>

#include <span>

namespace byname::cli {

/// Gives each file the `go_package`, under `go_module`, and if need be the `java_package` that let
/// its stubs build.
void add_stub_options(std::span<google::protobuf::FileDescriptorProto> files,
                      const std::string& go_module);

}  // namespace byname::cli
