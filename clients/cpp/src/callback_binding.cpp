#include "callback_binding.hpp"

#include <fmt/format.h>

namespace byname::detail::remote {

CallbackBinding::CallbackBinding(Type values, Type result, const v1::FieldInfo& parameter,
                                 const std::vector<v1::TypeInfo>& types, TypeAdapter& sent,
                                 TypeAdapter& received)
    : name_(parameter.name), objects_(types, types[parameter.type].key) {
  const v1::TypeInfo& remote = types[parameter.type];
  const std::vector<v1::FieldInfo>& given = types[remote.key].fields;
  if (values.fields().size() != given.size()) {
    throw std::invalid_argument(fmt::format("{}: the server calls it with {} argument{}, not {}",
                                            name_, given.size(), given.size() == 1 ? "" : "s",
                                            values.fields().size()));
  }
  std::vector<Field> fields;
  for (const Field& part : values.fields()) {
    const v1::FieldInfo& argument = given[fields.size()];
    fields.push_back(received.adapt_field(received.checked(part.type), part.offset, argument,
                                          name_ + '.' + argument.name));
  }
  arguments_ = protobuf_codec(received.message(std::move(fields)));
  if (types[remote.element].kind != "void") {
    result_ = protobuf_codec(sent.adapt(sent.checked(result), remote.element, name_ + "'s result"));
  }
  Field id;
  id.name = name_;
  id.type = id.wire_type = type_of<std::uint64_t>();
  id.number = parameter.number;
  id_ = protobuf_codec(sent.message({std::move(id)}));
}

void CallbackBinding::encode_id(std::uint64_t id, Output& request) const {
  id_->encode(&id, request).check();
}

std::string CallbackBinding::run(AnyCallback& function, std::string_view arguments) const {
  const auto require = [this](const Status& status, std::string_view what) {
    if (status.ok()) return;
    throw Error(Code::internal,
                fmt::format("the callback {} has {}: {}", name_, what, status.message()));
  };
  Scratch scratch;
  StringOutput output;
  function.run(
      [&](void* values) {
        Decoding decoding{
            .scratch = scratch, .refuse_unknown = false, .max_value_bytes = largest_decoded};
        require(arguments_->decode(arguments, values, decoding), "unusable arguments");
      },
      [&](const void* result) {
        if (result_) require(result_->encode(result, output), "a result that cannot travel");
      });
  return output.take();
}

}  // namespace byname::detail::remote
