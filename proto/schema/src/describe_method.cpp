#include <fmt/ranges.h>

#include <byname/reflection/detail/initial_values.hpp>
#include <byname/schema/dispatcher.hpp>
#include <map>

#include "default_json.hpp"

namespace byname::v1 {
namespace {

class TypeTable {
 public:
  explicit TypeTable(std::vector<TypeInfo>& types) : types_(types) {}

  std::uint32_t add(Type type) {
    type = type.wire();
    const auto [entry, is_new] =
        indices_.try_emplace(type.identity(), static_cast<std::uint32_t>(types_.size()));
    if (is_new) {
      types_.emplace_back();
      TypeInfo info = describe(type);
      types_[entry->second] = std::move(info);
    }
    return entry->second;
  }

 private:
  TypeInfo describe(Type type) {
    TypeInfo info;
    const Kind kind = type.kind();
    info.kind = type.data().is_flags ? "flags" : kind_name(kind);
    info.name = type.name();
    info.doc = type.data().doc;
    info.length = type.length();
    info.shape = type.data().shape;
    if (type.data().object_class != nullptr) info.kind = "object";
    if (const CallbackType* callback = type.data().callback) {
      info.kind = "callback";
      info.key = add(callback->arguments);
      info.element = add(callback->result);
    }
    if (kind == Kind::map) info.key = add(type.key());
    if (kind == Kind::map || kind == Kind::list || kind == Kind::optional || kind == Kind::array) {
      info.element = add(type.element());
    }
    for (const Enumerator& value : type.enumerators()) {
      info.enumerators.push_back({value.name, value.value, value.doc});
    }
    const detail::InitialValues initial_values(type);
    for (const Field& field : type.fields()) {
      const void* initial = initial_values.shown(field);
      info.fields.push_back({field.name, field.number, add(field.wire_type), field.doc,
                             field.required, detail::default_json(field.wire_type, initial),
                             field.former_names});
    }
    return info;
  }

  std::vector<TypeInfo>& types_;
  std::map<const TypeData*, std::uint32_t> indices_;
};

/// A list of fields for arguments and outputs, and otherwise the type's name.
std::string readable(const MethodInfo& method, Type source, std::uint32_t index, bool streams,
                     bool as_fields) {
  const TypeInfo& type = method.types[index];
  if (!as_fields) return (streams ? "stream " : "") + type.name;
  std::vector<std::string> fields;
  for (const FieldInfo& field : type.fields) {
    const bool is_unread =
        field.default_json.empty() && source.fields()[fields.size()].omission_bit != 0;
    const std::string shown = is_unread ? "..." : field.default_json;
    fields.push_back(fmt::format("{}: {}{}{}", field.name, method.types[field.type].name,
                                 shown.empty() ? "" : " = ", shown));
  }
  return fmt::to_string(fmt::join(fields, ", "));
}

}  // namespace

MethodInfo describe_method(const Signature& signature) {
  MethodInfo method;
  method.name = signature.full_name();
  method.id = handle_id(signature);
  method.doc = signature.doc;
  method.client_streaming = signature.client_streams;
  method.server_streaming = signature.server_streams;
  method.has_outputs = signature.has_outputs;
  method.takes_self = signature.takes_self;
  method.read_only = signature.read_only;
  method.independent = signature.independent;
  TypeTable table(method.types);
  method.request_type = table.add(signature.request);
  method.reply_type = table.add(signature.reply);
  const std::string reply = readable(method, signature.reply, method.reply_type,
                                     signature.server_streams, signature.has_outputs);
  method.signature = fmt::format("{}({}) -> {}", signature.method,
                                 readable(method, signature.request, method.request_type,
                                          signature.client_streams, !signature.client_streams),
                                 signature.has_outputs ? "(" + reply + ")" : reply);
  return method;
}

ResolveDetailReply describe_detail(Type type) {
  ResolveDetailReply reply;
  reply.type = TypeTable(reply.types).add(type);
  return reply;
}

}  // namespace byname::v1
