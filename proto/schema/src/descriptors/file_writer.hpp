#pragma once

#include <google/protobuf/descriptor.pb.h>

#include <set>

#include "descriptors/schema_names.hpp"

namespace byname::pb {

namespace gpb = google::protobuf;

/// The way to a declaration within its file, as `source_code_info` spells it.
using SourcePath = std::vector<int>;
SourcePath child_path(SourcePath parent, int field_number, int index);

/// Fills in one file.
class FileWriter {
 public:
  /// `first` is a declaration that the file will hold.
  FileWriter(SchemaNames& names, const Declaration& first);

  void add_named(Type type);
  void add_service(const ServiceSchema& service);
  gpb::FileDescriptorProto finish() &&;

  /// The absolute name of a named type, a timestamp or a duration, whose file is then imported.
  std::string refer_to(Type type);
  void comment(const SourcePath& path, std::string_view text);

 private:
  SourcePath add_message(const std::string& full_name, std::string_view doc);
  void add_enum(Type type, const SourcePath& scope);
  /// The absolute name of a request or reply, declared here as `wanted` unless it is named.
  std::string whole_message(Type type, const std::string& wanted);
  gpb::DescriptorProto& message_at(const SourcePath& path);

  SchemaNames& names_;
  gpb::FileDescriptorProto file_;
  std::set<std::string> imports_;
};

}  // namespace byname::pb
