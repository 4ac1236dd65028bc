#include "proto_text.hpp"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/descriptor_database.h>

#include <stdexcept>

#include "stub_options.hpp"
#include "stub_warnings.hpp"

namespace byname::cli {

ProtoTexts proto_texts(const std::vector<std::string>& descriptors, const std::string& go_module) {
  namespace protobuf = google::protobuf;
  protobuf::SimpleDescriptorDatabase database;
  std::vector<protobuf::FileDescriptorProto> exported;
  for (std::set<std::string> seen; const std::string& bytes : descriptors) {
    protobuf::FileDescriptorProto file;
    if (!file.ParseFromString(bytes))
      throw std::runtime_error("the server sent a malformed descriptor");
    if (!seen.insert(file.name()).second) continue;
    if (file.name().starts_with("google/protobuf/")) {
      database.Add(file);
    } else {
      exported.push_back(std::move(file));
    }
  }
  add_stub_options(exported, go_module);
  for (const protobuf::FileDescriptorProto& file : exported) database.Add(file);

  const protobuf::DescriptorPool pool(&database);
  protobuf::DebugStringOptions options;
  options.include_comments = true;
  ProtoTexts texts;
  for (const protobuf::FileDescriptorProto& proto : exported) {
    const protobuf::FileDescriptor* file = pool.FindFileByName(proto.name());
    if (file == nullptr)
      throw std::runtime_error("the server's " + proto.name() + " does not compile");
    texts.files[proto.name()] = file->DebugStringWithOptions(options);
    add_stub_warnings(proto, texts.warnings);
  }
  return texts;
}

}  // namespace byname::cli
