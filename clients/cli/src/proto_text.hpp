#pragma once

#include <map>
#include <string>
#include <vector>

namespace byname::cli {

/// The commented .proto text of serialized FileDescriptorProtos, by file name. They may repeat and
/// come in any order. Protobuf's own files are left out, since protoc has them.
std::map<std::string, std::string> proto_texts(const std::vector<std::string>& descriptors);

}  // namespace byname::cli
