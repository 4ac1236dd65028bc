#pragma once

#include <google/protobuf/descriptor.pb.h>

#include <set>

namespace byname::cli {

/// Adds a sentence for each name in the file that some language's stubs cannot have. These are the
/// names in a call's path, which the schema cannot change: packages, services and methods.
void add_stub_warnings(const google::protobuf::FileDescriptorProto& file,
                       std::set<std::string>& warnings);

}  // namespace byname::cli
