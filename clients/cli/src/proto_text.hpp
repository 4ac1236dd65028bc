#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace byname::cli {

struct ProtoTexts {
  /// Commented .proto text by file name. Protobuf's own files are left out, since protoc has them.
  std::map<std::string, std::string> files;
  /// About names that some language's stubs cannot have.
  std::set<std::string> warnings;
};

/// From serialized FileDescriptorProtos, which may repeat and come in any order. Go's packages lie
/// under `go_module`.
ProtoTexts proto_texts(const std::vector<std::string>& descriptors, const std::string& go_module);

}  // namespace byname::cli
