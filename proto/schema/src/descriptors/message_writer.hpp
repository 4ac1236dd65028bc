#pragma once

#include "descriptors/file_writer.hpp"

namespace byname::pb {

/// Fills in the top-level message that `protobuf_codec(type)` reads and writes. The tuples,
/// variants and wrappers that it needs are nested in it, and named after its fields.
void write_message(FileWriter& file, Type type, const std::string& full_name,
                   gpb::DescriptorProto& message, const SourcePath& path);

}  // namespace byname::pb
