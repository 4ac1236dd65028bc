#include "detail_type.hpp"

#include <byname/schema/error_details.hpp>
#include <map>
#include <mutex>

#include "descriptors/schema_names.hpp"

namespace byname::detail {
namespace {

/// Descriptors are made for services, so a detail's are made for one that only carries it.
constexpr std::string_view detail_carrier = "DetailCarrier_";

Status check_detail_type(Type type) {
  if (type.wire().kind() != Kind::structure) return {Code::internal, "it is not a struct"};
  if (type.borrows()) return {Code::internal, "it holds a view"};
  return check_wire_type(type);
}

}  // namespace

DetailType::DetailType(Type described) : type(described), fault(check_detail_type(type)) {
  if (!fault.ok()) return;
  const Signature carrier{std::string(detail_carrier), "carry", {}, type.wire(), type.wire()};
  const ServiceSchema service{carrier.service, {}, {&carrier}};
  name = pb::SchemaNames({&service, 1}).of(type.wire()).full_name;
  protobuf = protobuf_codec(type);
  json = json_codec(type);
  json_with_int64_strings = json_codec(type, Int64As::string);
  descriptors.emplace(std::span(&service, 1));
}

const DetailType& DetailType::of(Type type) {
  static std::mutex mutex;
  static auto& made = *new std::map<const TypeData*, DetailType>();
  const std::lock_guard lock(mutex);
  return made.try_emplace(&type.data(), type).first->second;
}

const DetailType* DetailType::named(std::string_view name) {
  for (const ErrorDetail::TypeOf type : detail_types()) {
    if (const DetailType& known = of(type()); known.fault.ok() && known.name == name) return &known;
  }
  return nullptr;
}

Type find_detail_type(std::string_view name) {
  const DetailType* known = DetailType::named(name);
  return known != nullptr ? known->type : Type();
}

std::vector<std::string> detail_files_for(std::string_view symbol_or_file) {
  if (symbol_or_file.find(detail_carrier) != std::string_view::npos) return {};
  for (const ErrorDetail::TypeOf type : detail_types()) {
    const std::optional<Descriptors>& descriptors = DetailType::of(type()).descriptors;
    if (!descriptors) continue;
    std::vector<std::string> files = descriptors->files_for_symbol(symbol_or_file);
    if (files.empty()) files = descriptors->files_for_name(symbol_or_file);
    if (!files.empty()) return files;
  }
  return {};
}

}  // namespace byname::detail
