#include "reference_finder.hpp"

#include <google/protobuf/wire_format_lite.h>

#include <algorithm>
#include <byname/client/detail/remote_types.hpp>
#include <byname/codec/codec.hpp>
#include <byname/codec/utf8.hpp>
#include <mutex>
#include <set>

namespace byname::detail::remote {
namespace {

/// Visits the records that have a length, as no other can hold a reference.
void for_each_record(std::string_view message,
                     FunctionRef<void(std::uint32_t number, std::string_view record)> visit) {
  using Wire = google::protobuf::internal::WireFormatLite;
  google::protobuf::io::CodedInputStream input(
      reinterpret_cast<const std::uint8_t*>(message.data()), static_cast<int>(message.size()));
  while (const std::uint32_t tag = input.ReadTag()) {
    int size = 0;
    if (Wire::GetTagWireType(tag) != Wire::WIRETYPE_LENGTH_DELIMITED) {
      if (!Wire::SkipField(&input, tag)) return;
    } else if (input.ReadVarintSizeAsInt(&size) && input.Skip(size)) {
      visit(Wire::GetTagFieldNumber(tag), message.substr(input.CurrentPosition() - size, size));
    } else {
      return;
    }
  }
}

}  // namespace

const std::string& lasting_class_name(const std::string& name) {
  static std::mutex mutex;
  // Never destroyed: a client's thread may outlive main.
  static auto& names = *new std::set<std::string>();
  const std::lock_guard lock(mutex);
  return *names.insert(name).first;
}

ReferenceFinder::ReferenceFinder(const std::vector<v1::TypeInfo>& types, std::uint32_t root)
    : types_(types), root_(root) {
  std::vector<bool> seen(types.size());
  for (std::vector<std::uint32_t> left{root}; !left.empty();) {
    const std::uint32_t index = left.back();
    left.pop_back();
    if (seen[index]) continue;
    seen[index] = true;
    std::ranges::copy(v1::parts_of(types[index]), std::back_inserter(left));
    if (types[index].kind != "object") continue;
    classes_.resize(types.size());
    classes_[index] = &lasting_class_name(types[index].name);
  }
}

void ReferenceFinder::find(std::string_view message, Found found) const {
  if (!may_find_any()) return;
  if (types_[root_].kind == "struct") return in_field(root_, message, 0, found);
  in_wrapper(root_, message, 0, found);
}

void ReferenceFinder::in_field(std::uint32_t type, std::string_view record, int depth,
                               Found found) const {
  const v1::TypeInfo& info = types_[type];
  if (classes_[type] != nullptr) {
    if (!record.empty() && is_utf8(record)) found(record, *classes_[type]);
    return;
  }
  const std::string_view kind = info.kind;
  if (++depth > 2 * max_nesting) return;
  if (kind == "list" || kind == "optional") return in_part(info.element, record, depth, found);
  if (kind != "map" && info.fields.empty()) return;
  for_each_record(record, [&](std::uint32_t number, std::string_view inner) {
    if (kind == "map") return in_part(number == 1 ? info.key : info.element, inner, depth, found);
    const auto field = std::ranges::find(info.fields, number, &v1::FieldInfo::number);
    if (field == info.fields.end()) return;
    if (kind == "variant") return in_part(field->type, inner, depth, found);
    in_field(field->type, inner, depth, found);
  });
}

void ReferenceFinder::in_part(std::uint32_t type, std::string_view record, int depth,
                              Found found) const {
  const std::string_view kind = types_[type].kind;
  if (kind == "list" || kind == "map" || kind == "optional") {
    return in_wrapper(type, record, depth, found);
  }
  in_field(type, record, depth, found);
}

void ReferenceFinder::in_wrapper(std::uint32_t type, std::string_view message, int depth,
                                 Found found) const {
  for_each_record(message, [&](std::uint32_t number, std::string_view record) {
    if (number == 1) in_field(type, record, depth, found);
  });
}

}  // namespace byname::detail::remote
