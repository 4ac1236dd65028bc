#include <google/protobuf/duration.pb.h>
#include <google/protobuf/timestamp.pb.h>

#include <algorithm>
#include <byname/schema/descriptors.hpp>

#include "descriptors/file_writer.hpp"

namespace byname {

struct Descriptors::Files {
  struct File {
    std::string bytes;
    std::vector<std::string> imports;
  };

  std::unordered_map<std::string, File> by_name;
  /// Each symbol's file, as a key of `by_name`.
  std::unordered_map<std::string, std::string_view> symbols;

  void add(const pb::gpb::FileDescriptorProto& proto) {
    File file{proto.SerializeAsString(), {proto.dependency().begin(), proto.dependency().end()}};
    const std::string_view name = by_name.emplace(proto.name(), std::move(file)).first->first;
    for (const auto& message : proto.message_type()) index(name, proto.package(), message);
    for (const auto& service : proto.service()) {
      const std::string scope = index(name, proto.package(), service.name());
      for (const auto& method : service.method()) index(name, scope, method.name());
    }
  }

  std::string index(std::string_view file, std::string_view scope, std::string_view name) {
    return symbols.emplace(pb::qualified(scope, name), file).first->first;
  }

  void index(std::string_view file, std::string_view outer,
             const pb::gpb::DescriptorProto& message) {
    const std::string scope = index(file, outer, message.name());
    for (const auto& field : message.field()) index(file, scope, field.name());
    for (const auto& nested : message.nested_type()) index(file, scope, nested);
    for (const auto& enumeration : message.enum_type()) {
      index(file, scope, enumeration.name());
      for (const auto& value : enumeration.value()) index(file, scope, value.name());
    }
  }
};

Descriptors::Descriptors(std::span<const ServiceSchema> services) {
  std::vector<ServiceSchema> sorted(services.begin(), services.end());
  std::ranges::sort(sorted, {}, &ServiceSchema::name);
  for (ServiceSchema& service : sorted) std::ranges::sort(service.methods, {}, &Signature::method);

  auto files = std::make_unique<Files>();
  for (const auto* type : {pb::gpb::Timestamp::descriptor(), pb::gpb::Duration::descriptor()}) {
    pb::gpb::FileDescriptorProto proto;
    type->file()->CopyTo(&proto);
    files->add(proto);
  }
  pb::SchemaNames names(sorted);
  for (const std::vector<Type>& group : names.groups()) {
    pb::FileWriter writer(names, names.of(group.front()));
    for (const Type type : group) writer.add_named(type);
    files->add(std::move(writer).finish());
  }
  for (const ServiceSchema& service : sorted) {
    pb::FileWriter writer(names, names.of_service(service.name));
    writer.add_service(service);
    files->add(std::move(writer).finish());
  }
  files_ = std::move(files);
}

Descriptors::~Descriptors() = default;

std::vector<std::string> Descriptors::files_for_symbol(std::string_view symbol) const {
  if (symbol.starts_with('.')) symbol.remove_prefix(1);
  const auto found = files_->symbols.find(std::string(symbol));
  if (found == files_->symbols.end()) return {};
  return files_for_name(found->second);
}

std::vector<std::string> Descriptors::files_for_name(std::string_view file_name) const {
  std::vector<std::string> found;
  std::vector<std::string_view> names{file_name};
  std::unordered_set<std::string_view> seen{file_name};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto entry = files_->by_name.find(std::string(names[i]));
    if (entry == files_->by_name.end()) continue;
    found.push_back(entry->second.bytes);
    for (const std::string& import : entry->second.imports) {
      if (seen.insert(import).second) names.push_back(import);
    }
  }
  return found;
}

}  // namespace byname
