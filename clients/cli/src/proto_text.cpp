#include "proto_text.hpp"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/descriptor_database.h>

#include <stdexcept>

namespace byname::cli {

std::map<std::string, std::string> proto_texts(const std::vector<std::string>& descriptors) {
  namespace protobuf = google::protobuf;
  std::map<std::string, std::string> texts;
  protobuf::SimpleDescriptorDatabase database;
  for (const std::string& bytes : descriptors) {
    protobuf::FileDescriptorProto file;
    if (!file.ParseFromString(bytes) ||
        (texts.try_emplace(file.name()).second && !database.Add(file))) {
      throw std::runtime_error("the server sent a malformed descriptor");
    }
  }
  std::erase_if(texts, [](const auto& file) { return file.first.starts_with("google/protobuf/"); });

  const protobuf::DescriptorPool pool(&database);
  protobuf::DebugStringOptions options;
  options.include_comments = true;
  for (auto& [name, text] : texts) {
    const protobuf::FileDescriptor* file = pool.FindFileByName(name);
    if (file == nullptr) throw std::runtime_error("the server's " + name + " does not compile");
    text = file->DebugStringWithOptions(options);
  }
  return texts;
}

}  // namespace byname::cli
