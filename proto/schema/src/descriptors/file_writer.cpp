#include "descriptors/file_writer.hpp"

#include <algorithm>
#include <byname/codec/names/member_names.hpp>
#include <byname/reflection/names.hpp>

#include "descriptors/comments.hpp"
#include "descriptors/message_writer.hpp"
#include "descriptors/type_groups.hpp"

namespace byname::pb {
namespace {

/// Protobuf compares enumerators without their enum's name in front, so none may start with it.
std::string enum_name(Type type) {
  std::string name = "Enum";
  const auto starts_with_name = [&](const Enumerator& value) {
    return detail::folded(value.name).starts_with(detail::folded(name));
  };
  for (int n = 2; std::ranges::any_of(type.enumerators(), starts_with_name); ++n) {
    name = "Enum" + std::to_string(n);
  }
  return name;
}

/// With the schema's names, and with zero first, as proto3 demands.
std::vector<Enumerator> declared_values(Type type) {
  std::vector<Enumerator> values(type.enumerators().begin(), type.enumerators().end());
  const std::vector<std::string> names = member_names(type);
  values.resize(names.size(), {"", 0, "Not a value: it is refused."});
  for (std::size_t i = 0; i < names.size(); ++i) values[i].name = names[i];
  const auto zero = std::ranges::find(values, 0, &Enumerator::value);
  std::rotate(values.begin(), zero, zero + 1);
  return values;
}

}  // namespace

SourcePath child_path(SourcePath parent, int field_number, int index) {
  parent.push_back(field_number);
  parent.push_back(index);
  return parent;
}

FileWriter::FileWriter(SchemaNames& names, const Declaration& first) : names_(names) {
  file_.set_name(first.file + ".proto");
  file_.set_syntax("proto3");
  if (const std::string package = package_of(first.full_name); !package.empty()) {
    file_.set_package(package);
  }
}

void FileWriter::add_named(Type type) {
  const std::string& name = names_.of(type).full_name;
  const SourcePath path = add_message(name, type.data().doc);
  if (type.kind() == Kind::enumeration) return add_enum(type, path);
  write_message(*this, type, name, message_at(path), path);
}

void FileWriter::add_service(const ServiceSchema& service) {
  const std::string& name = names_.of_service(service.name).full_name;
  const SourcePath path = child_path({}, gpb::FileDescriptorProto::kServiceFieldNumber, 0);
  gpb::ServiceDescriptorProto& proto = *file_.add_service();
  proto.set_name(last_part_of(name));
  comment(path, service.doc);
  for (const Signature* signature : service.methods) {
    comment(child_path(path, gpb::ServiceDescriptorProto::kMethodFieldNumber, proto.method_size()),
            signature->doc);
    gpb::MethodDescriptorProto& method = *proto.add_method();
    const std::string stem = name + pascal_case(signature->method);
    method.set_name(signature->method);
    method.set_input_type(whole_message(signature->request, stem + "Request"));
    method.set_output_type(whole_message(signature->reply, stem + "Response"));
    if (signature->client_streams) method.set_client_streaming(true);
    if (signature->server_streams) method.set_server_streaming(true);
  }
}

gpb::FileDescriptorProto FileWriter::finish() && {
  imports_.erase(file_.name());
  for (const std::string& import : imports_) file_.add_dependency(import);
  return std::move(file_);
}

std::string FileWriter::refer_to(Type type) {
  const Declaration& declaration = names_.of(type);
  imports_.insert(declaration.file + ".proto");
  const std::string name = '.' + declaration.full_name;
  return type.kind() == Kind::enumeration ? name + '.' + enum_name(type) : name;
}

void FileWriter::comment(const SourcePath& path, std::string_view text) {
  if (text.empty()) return;
  gpb::SourceCodeInfo& source = *file_.mutable_source_code_info();
  const int line = source.location_size();
  gpb::SourceCodeInfo::Location& location = *source.add_location();
  location.mutable_path()->Add(path.begin(), path.end());
  for (const int position : {line, 0, 0}) location.add_span(position);
  location.set_leading_comments(as_comment(text));
}

SourcePath FileWriter::add_message(const std::string& full_name, std::string_view doc) {
  SourcePath path =
      child_path({}, gpb::FileDescriptorProto::kMessageTypeFieldNumber, file_.message_type_size());
  file_.add_message_type()->set_name(last_part_of(full_name));
  comment(path, doc);
  return path;
}

gpb::DescriptorProto& FileWriter::message_at(const SourcePath& path) {
  return *file_.mutable_message_type(path.back());
}

void FileWriter::add_enum(Type type, const SourcePath& scope) {
  const SourcePath path = child_path(scope, gpb::DescriptorProto::kEnumTypeFieldNumber, 0);
  gpb::EnumDescriptorProto& proto = *message_at(scope).add_enum_type();
  proto.set_name(enum_name(type));
  std::set<std::int64_t> numbers;
  for (const Enumerator& enumerator : declared_values(type)) {
    comment(child_path(path, gpb::EnumDescriptorProto::kValueFieldNumber, proto.value_size()),
            enumerator.doc);
    gpb::EnumValueDescriptorProto& value = *proto.add_value();
    value.set_name(enumerator.name);
    value.set_number(static_cast<std::int32_t>(enumerator.value));
    if (!numbers.insert(enumerator.value).second) proto.mutable_options()->set_allow_alias(true);
  }
}

std::string FileWriter::whole_message(Type type, const std::string& wanted) {
  if (type.wire().kind() == Kind::structure && is_named(type.wire())) return refer_to(type.wire());
  const std::string name = names_.claim(wanted);
  const SourcePath path = add_message(name, {});
  write_message(*this, type, name, message_at(path), path);
  return '.' + name;
}

}  // namespace byname::pb
