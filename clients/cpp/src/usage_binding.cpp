#include "usage_binding.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <byname/client/detail/remote_types.hpp>
#include <byname/codec/loose_names.hpp>
#include <byname/codec/utf8.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/value.hpp>
#include <ranges>
#include <set>

namespace byname::detail::remote {
namespace {

std::string describe_part(const Usage::Part& part) {
  if (!part.callback_result) return part.type.name();
  std::vector<std::string_view> parameters;
  for (const Field& parameter : part.type.fields()) parameters.push_back(parameter.type.name());
  return fmt::format("({}) -> {}", fmt::join(parameters, ", "), part.callback_result.name());
}

std::string describe_usage(const Usage& usage) {
  std::vector<std::string> parts;
  for (const Usage::Part& part : usage.arguments) {
    parts.push_back((part.name.empty() ? "" : part.name + ": ") + describe_part(part));
  }
  return fmt::format("({}{}) -> {}{}", usage.form == Form::writes_stream ? "stream " : "",
                     fmt::join(parts, ", "), usage.form == Form::reads_stream ? "stream " : "",
                     usage.reply.name());
}

const std::string* class_of_result(const v1::MethodInfo& method) {
  const v1::TypeInfo* result = &method.types[method.reply_type];
  if (method.has_outputs && !result->fields.empty()) {
    for (const v1::FieldInfo& output : std::views::drop(result->fields, 1)) {
      if (ReferenceFinder(method.types, output.type).may_find_any()) return nullptr;
    }
    result = &method.types[result->fields.front().type];
  }
  if (result->kind == "optional") result = &method.types[result->element];
  return result->kind == "object" ? &lasting_class_name(result->name) : nullptr;
}

/// In a batch the text is a protobuf string, where bad UTF-8 would fail every call.
const std::string& checked_text(const Json& json) {
  if (!is_utf8(json.text)) {
    throw Error(Code::invalid_argument, "the JSON is not UTF-8");
  }
  return json.text;
}

}  // namespace

Usage::Usage(Form form, Arguments given, Type reply) : form(form), reply(reply) {
  for (const Argument& argument : given) {
    arguments.push_back(
        {argument.type(), std::string(argument.name()), argument.callback_result()});
  }
}

bool Usage::matches(Form other_form, Arguments given, Type other_reply) const {
  return form == other_form && reply == other_reply &&
         std::ranges::equal(arguments, given, [](const Part& part, const Argument& argument) {
           return part.type == argument.type() && part.name == argument.name() &&
                  part.callback_result == argument.callback_result();
         });
}

bool Usage::in_json() const {
  return reply == type_of<Json>() ||
         std::ranges::count(arguments, type_of<Json>(), &Part::type) > 0;
}

UsageBinding::UsageBinding(v1::MethodInfo method, const Usage& usage,
                           const std::vector<std::string>& positions, GrpcRoute route)
    : method_(std::move(method)),
      route_(std::move(route)),
      sent_(method_.types, TypeAdapter::Direction::sent),
      received_(method_.types, TypeAdapter::Direction::received),
      json_reply_(usage.reply == type_of<Json>()),
      reply_objects_(method_.types, method_.reply_type),
      result_class_(class_of_result(method_)) {
  try {
    check_form(usage.form);
    if (usage.in_json()) {
      check_json(usage, positions);
      return;
    }
    if (usage.form == Form::writes_stream) {
      const Type item = sent_.checked(usage.arguments[0].type);
      encoders_.push_back({item, protobuf_codec(sent_.adapt(item, method_.request_type, "item"))});
    } else {
      bind_arguments(usage, positions);
    }
    if (usage.reply.kind() != Kind::none) decoder_ = protobuf_codec(adapt_reply(usage.reply));
  } catch (const std::invalid_argument& mismatch) {
    throw Error(Code::invalid_argument,
                fmt::format("cannot call {}{} as {}: {}",
                            method_.name.substr(0, method_.name.rfind('.') + 1), method_.signature,
                            describe_usage(usage), mismatch.what()));
  }
}

void UsageBinding::check_form(Form form) const {
  if (method_.client_streaming) {
    if (form != Form::writes_stream) throw std::invalid_argument("it reads a stream; use open()");
  } else if (method_.server_streaming) {
    if (form != Form::reads_stream) throw std::invalid_argument("it streams; use stream()");
  } else if (form != Form::unary) {
    throw std::invalid_argument("it does not stream; use call()");
  }
}

void UsageBinding::check_json(const Usage& usage, const std::vector<std::string>& positions) const {
  const auto& given = usage.arguments;
  if (given.size() > 1 || (!json_reply_ && usage.reply.kind() != Kind::none) ||
      (given.size() == 1 && (given[0].type != type_of<Json>() || !given[0].name.empty()))) {
    throw std::invalid_argument("a call in JSON takes one Json for all arguments, and gives Json");
  }
  // The text may be an array, which nothing here can put into another order.
  const v1::TypeInfo& request = method_.types[method_.request_type];
  for (std::size_t i = 0; route_.id != 0 && i < positions.size(); ++i) {
    if (i >= request.fields.size() || v1::find_field(request, positions[i]) != &request.fields[i]) {
      throw std::invalid_argument(quoted(positions[i]) + " has moved or gone; resolve it again");
    }
  }
}

void UsageBinding::bind_arguments(const Usage& usage, const std::vector<std::string>& positions) {
  const v1::TypeInfo& request = method_.types[method_.request_type];
  std::set<const v1::FieldInfo*> given;
  bool named = false;
  for (const auto& [type, own_name, callback_result] : usage.arguments) {
    if (named && own_name.empty()) {
      throw std::invalid_argument("an argument by position follows one by name");
    }
    named = !own_name.empty();
    if (!named && encoders_.size() >= positions.size()) {
      throw std::invalid_argument("too many arguments");
    }
    const std::string& name = named ? own_name : positions[encoders_.size()];
    const v1::FieldInfo* parameter = v1::find_field(request, name);
    if (parameter == nullptr && named) parameter = only_one_like(request.fields, name);
    if (parameter == nullptr) {
      throw std::invalid_argument("it has no parameter " + quoted(name) +
                                  v1::suggest_field(request, name));
    }
    Encoder& encoder = encoders_.emplace_back(Encoder{type});
    if (type.kind() == Kind::none && method_.types[parameter->type].kind != "void") continue;
    if (!given.insert(parameter).second) {
      throw std::invalid_argument(quoted(name) + " is given twice");
    }
    bind_argument(encoder, callback_result, *parameter, name);
  }
  for (const v1::FieldInfo& parameter : request.fields) {
    if (parameter.required && !given.contains(&parameter)) {
      throw std::invalid_argument(quoted(parameter.name) + " is missing");
    }
  }
}

void UsageBinding::bind_argument(Encoder& encoder, Type callback_result,
                                 const v1::FieldInfo& parameter, const std::string& name) {
  const v1::TypeInfo& remote = method_.types[parameter.type];
  if (!callback_result) {
    const Type type = sent_.checked(encoder.type);
    encoder.codec = protobuf_codec(sent_.message({sent_.adapt_field(type, 0, parameter, name)}));
  } else if (remote.kind == "callback") {
    encoder.callback = std::make_unique<const CallbackBinding>(
        encoder.type, callback_result, parameter, method_.types, sent_, received_);
  } else {
    throw std::invalid_argument(
        fmt::format("{}: the server has {}, not a callback", name, remote.name));
  }
}

Type UsageBinding::adapt_reply(Type reply) {
  if (received_.checked(reply).borrows()) {
    throw std::invalid_argument("a result must own its contents, so it can hold no view");
  }
  if (!method_.has_outputs) return received_.adapt(reply, method_.reply_type, "result");

  // The reply is taken as a tuple of all its fields, as a struct of some, or as its first alone.
  const v1::TypeInfo& outputs = method_.types[method_.reply_type];
  const auto is_output = [&](const Field& member) { return v1::find_field(outputs, member.name); };
  std::vector<Field> fields;
  if (reply.kind() == Kind::tuple && reply.fields().size() == outputs.fields.size()) {
    for (const Field& part : reply.fields()) {
      const v1::FieldInfo& output = outputs.fields[fields.size()];
      fields.push_back(received_.adapt_field(part.type, part.offset, output, output.name));
    }
  } else if (reply.kind() == Kind::structure && std::ranges::all_of(reply.fields(), is_output)) {
    return received_.adapt(reply, method_.reply_type, "reply");
  } else if (outputs.fields.size() == 1 || v1::find_field(outputs, "result") != nullptr) {
    const v1::FieldInfo* result = v1::find_field(outputs, "result");
    const v1::FieldInfo& only = result != nullptr ? *result : outputs.fields[0];
    fields.push_back(received_.adapt_field(reply, 0, only, only.name));
  } else {
    throw std::invalid_argument("take its outputs as a tuple of them all, or as a struct");
  }
  return received_.message(std::move(fields));
}

void UsageBinding::Encoder::encode(const void* value, Output& output) const {
  if (!codec) return;
  if (const Status status = codec->encode(value, output); !status.ok()) {
    throw Error(Code::invalid_argument, std::string(status.message()));
  }
}

EncodedBytes UsageBinding::encode(Arguments arguments) const {
  if (in_json()) {
    return EncodedBytes(arguments.empty() ? "{}"
                                          : checked_text(as<Json>(arguments.begin()->address())));
  }
  // It is taken and put back, as a conversion's `to_wire` may make a call of its own.
  thread_local Buffer spare;
  Buffer output;
  output.swap(spare);
  EncodedBytes::start(output);
  const Encoder* encoder = encoders_.data();
  for (const Argument& argument : arguments) (encoder++)->encode(argument.address(), output);
  EncodedBytes bytes = EncodedBytes::finish(output);
  spare.swap(output);
  return bytes;
}

EncodedBytes UsageBinding::encode_again(const UsageBinding& older, std::string_view bytes) const {
  if (in_json()) return EncodedBytes(std::string(bytes));
  StringOutput output;
  for (std::size_t i = 0; i < encoders_.size(); ++i) {
    if (!encoders_[i].codec) continue;
    Scratch scratch;
    Decoding decoding{.scratch = scratch, .refuse_unknown = false};
    const Box value(encoders_[i].type);
    if (const auto& codec = older.encoders_[i].codec) {
      codec->decode(bytes, value.address(), decoding).check();
    }
    encoders_[i].encode(value.address(), output);
  }
  return EncodedBytes(output.take());
}

Status UsageBinding::decode(std::string_view bytes, void* reply) const {
  if (json_reply_) as<Json>(reply).text = bytes;
  if (!decoder_) return {};
  Scratch scratch;
  Decoding decoding{
      .scratch = scratch, .refuse_unknown = false, .max_value_bytes = largest_decoded};
  std::string failure;
  try {
    const Status status = decoder_->decode(bytes, reply, decoding);
    if (status.ok()) return {};
    failure = status.message();
  } catch (const std::exception& from_hook) {
    failure = from_hook.what();
  }
  // Not the codec's INVALID_ARGUMENT, which would suggest that the method never ran.
  return {Code::internal, fmt::format("{} ran, but its reply is unusable: {}", name(), failure)};
}

Status try_binding(FunctionRef<void()> step) {
  try {
    step();
    return {};
  } catch (const Error& error) {
    return error;
  } catch (const std::exception& from_hook) {
    return {Code::invalid_argument, from_hook.what()};
  }
}

}  // namespace byname::detail::remote
