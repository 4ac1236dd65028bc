#pragma once

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>

#include <byname/codec/codec.hpp>
#include <byname/reflection/value.hpp>
#include <byname/schema/descriptors.hpp>
#include <map>

namespace byname::testing {

namespace gpb = google::protobuf;

/// What libprotobuf makes of the files of one reflection reply, in a pool that starts empty.
class Reference {
 public:
  /// Throws if a file is missing or invalid.
  explicit Reference(const std::vector<std::string>& files) {
    for (const std::string& bytes : files) {
      gpb::FileDescriptorProto file;
      if (!file.ParseFromString(bytes)) throw std::runtime_error("a descriptor does not parse");
      protos_[file.name()] = file;
    }
    for (const auto& entry : protos_) build(entry.first);
  }

  /// For a service whose one method streams `type`.
  explicit Reference(Type type) : Reference(files_for(type)) {}

  const gpb::DescriptorPool& pool() const { return pool_; }
  const std::map<std::string, gpb::FileDescriptorProto>& protos() const { return protos_; }

  std::unique_ptr<gpb::Message> make(const gpb::Descriptor* message) {
    return std::unique_ptr<gpb::Message>(factory_.GetPrototype(message)->New());
  }
  /// The message of the type that this was made for.
  std::unique_ptr<gpb::Message> make() {
    return make(pool_.FindMethodByName("test.Service.call")->input_type());
  }

 private:
  static std::vector<std::string> files_for(Type type) {
    const Signature call{"test.Service", "call", "", type, type_of<void>(), true};
    const ServiceSchema service{call.service, "", {&call}};
    return Descriptors({&service, 1}).files_for_symbol(call.full_name());
  }

  void build(const std::string& name) {
    if (pool_.FindFileByName(name) != nullptr) return;
    const gpb::FileDescriptorProto& file = protos_.at(name);
    for (const std::string& import : file.dependency()) build(import);
    if (pool_.BuildFile(file) == nullptr) throw std::runtime_error(file.DebugString());
  }

  std::map<std::string, gpb::FileDescriptorProto> protos_;
  gpb::DescriptorPool pool_;
  gpb::DynamicMessageFactory factory_{&pool_};
};

}  // namespace byname::testing
