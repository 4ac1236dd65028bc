#include <byname/schema/dispatcher.hpp>

namespace byname {
namespace {

void pin_fields(Struct<v1::EnumeratorInfo>& message) {
  message.field("name", &v1::EnumeratorInfo::name).number(1);
  message.field("value", &v1::EnumeratorInfo::value).number(2);
  message.field("doc", &v1::EnumeratorInfo::doc).number(3);
}

void pin_fields(Struct<v1::FieldInfo>& message) {
  message.field("name", &v1::FieldInfo::name).number(1);
  message.field("number", &v1::FieldInfo::number).number(2);
  message.field("type", &v1::FieldInfo::type).number(3);
  message.field("doc", &v1::FieldInfo::doc).number(4);
  message.field("required", &v1::FieldInfo::required).number(5);
  message.field("default_json", &v1::FieldInfo::default_json).number(6);
  message.field("former_names", &v1::FieldInfo::former_names).number(7);
}

void pin_fields(Struct<v1::TypeInfo>& message) {
  message.field("kind", &v1::TypeInfo::kind).number(1);
  message.field("name", &v1::TypeInfo::name).number(2);
  message.field("doc", &v1::TypeInfo::doc).number(3);
  message.field("element", &v1::TypeInfo::element).number(4);
  message.field("key", &v1::TypeInfo::key).number(5);
  message.field("length", &v1::TypeInfo::length).number(6);
  message.field("fields", &v1::TypeInfo::fields).number(7);
  message.field("enumerators", &v1::TypeInfo::enumerators).number(8);
  message.field("shape", &v1::TypeInfo::shape).number(9);
}

void pin_fields(Struct<v1::MethodInfo>& message) {
  message.field("name", &v1::MethodInfo::name).number(1);
  message.field("id", &v1::MethodInfo::id).number(2);
  message.field("doc", &v1::MethodInfo::doc).number(3);
  message.field("signature", &v1::MethodInfo::signature).number(4);
  message.field("client_streaming", &v1::MethodInfo::client_streaming).number(5);
  message.field("server_streaming", &v1::MethodInfo::server_streaming).number(6);
  message.field("has_outputs", &v1::MethodInfo::has_outputs).number(7);
  message.field("types", &v1::MethodInfo::types).number(8);
  message.field("request_type", &v1::MethodInfo::request_type).number(9);
  message.field("reply_type", &v1::MethodInfo::reply_type).number(10);
  message.field("takes_self", &v1::MethodInfo::takes_self).number(11);
  message.field("read_only", &v1::MethodInfo::read_only).number(12);
  message.field("independent", &v1::MethodInfo::independent).number(13);
}

void pin_fields(Struct<v1::ServiceInfo>& message) {
  message.field("name", &v1::ServiceInfo::name).number(1);
  message.field("doc", &v1::ServiceInfo::doc).number(2);
  message.field("methods", &v1::ServiceInfo::methods).number(3);
  message.field("built_in", &v1::ServiceInfo::built_in).number(4);
  message.field("of_objects", &v1::ServiceInfo::of_objects).number(5);
}

void pin_fields(Struct<v1::ListRequest>& message) {
  message.field("prefix", &v1::ListRequest::prefix).number(1);
  message.field("with_types", &v1::ListRequest::with_types).number(2);
}

void pin_fields(Struct<v1::ListReply>& message) {
  message.field("services", &v1::ListReply::services).number(1);
}

void pin_fields(Struct<v1::ResolveRequest>& message) {
  message.field("name", &v1::ResolveRequest::name).number(1);
  message.field("with_descriptors", &v1::ResolveRequest::with_descriptors).number(2);
}

void pin_fields(Struct<v1::ResolveReply>& message) {
  message.field("method", &v1::ResolveReply::method).number(1);
  message.field("descriptors", &v1::ResolveReply::descriptors).number(2).bytes();
}

void pin_fields(Struct<v1::ResolveDetailReply>& message) {
  message.field("types", &v1::ResolveDetailReply::types).number(1);
  message.field("type", &v1::ResolveDetailReply::type).number(2);
  message.field("json", &v1::ResolveDetailReply::json).number(3);
}

void pin_fields(Struct<v1::ErrorDetail>& message) {
  message.field("type", &v1::ErrorDetail::type).number(1);
  message.field("protobuf", &v1::ErrorDetail::protobuf).number(2).bytes();
  message.field("json", &v1::ErrorDetail::json).number(3);
}

void pin_fields(Struct<v1::MetadataEntry>& message) {
  message.field("key", &v1::MetadataEntry::key).number(1);
  message.field("value", &v1::MetadataEntry::value).number(2).bytes();
}

void pin_fields(Struct<v1::CallRequest>& message) {
  message.field("tag", &v1::CallRequest::tag).number(1);
  message.field("name", &v1::CallRequest::name).number(2);
  message.field("id", &v1::CallRequest::id).number(3);
  message.field("protobuf", &v1::CallRequest::protobuf).number(4).bytes();
  message.field("json", &v1::CallRequest::json).number(5);
  message.field("timeout_micros", &v1::CallRequest::timeout_micros).number(6);
  message.field("metadata", &v1::CallRequest::metadata).number(7);
  message.field("result_reference", &v1::CallRequest::result_reference).number(8);
  message.field("after", &v1::CallRequest::after).number(9);
  message.field("chain", &v1::CallRequest::chain).number(10);
  message.field("callbacks", &v1::CallRequest::callbacks).number(11);
  message.field("within", &v1::CallRequest::within).number(12);
  message.field("streams", &v1::CallRequest::streams).number(13);
}

void pin_fields(Struct<v1::StreamPart>& message) {
  message.field("tag", &v1::StreamPart::tag).number(1);
  message.field("items", &v1::StreamPart::items).number(2).bytes();
  message.field("credit", &v1::StreamPart::credit).number(3);
  message.field("end", &v1::StreamPart::end).number(4);
  message.field("metadata", &v1::StreamPart::metadata).number(5);
}

void pin_fields(Struct<v1::CallbackCall>& message) {
  message.field("callback", &v1::CallbackCall::callback).number(1);
  message.field("tag", &v1::CallbackCall::tag).number(2);
  message.field("protobuf", &v1::CallbackCall::protobuf).number(3).bytes();
  message.field("json", &v1::CallbackCall::json).number(4);
}

void pin_fields(Struct<v1::CallbackReply>& message) {
  message.field("tag", &v1::CallbackReply::tag).number(1);
  message.field("code", &v1::CallbackReply::code).number(2);
  message.field("message", &v1::CallbackReply::message).number(3);
  message.field("protobuf", &v1::CallbackReply::protobuf).number(4).bytes();
  message.field("json", &v1::CallbackReply::json).number(5);
}

void pin_fields(Struct<v1::CallReply>& message) {
  message.field("tag", &v1::CallReply::tag).number(1);
  message.field("code", &v1::CallReply::code).number(2);
  message.field("message", &v1::CallReply::message).number(3);
  message.field("not_started", &v1::CallReply::not_started).number(4);
  message.field("protobuf", &v1::CallReply::protobuf).number(5).bytes();
  message.field("json", &v1::CallReply::json).number(6);
  message.field("metadata", &v1::CallReply::metadata).number(7);
  message.field("overloaded", &v1::CallReply::overloaded).number(8);
  message.field("details", &v1::CallReply::details).number(9);
}

void pin_fields(Struct<v1::PipeRequest>& message) {
  message.field("calls", &v1::PipeRequest::calls).number(1);
  message.field("cancel", &v1::PipeRequest::cancel).number(2);
  message.field("max_reply_bytes", &v1::PipeRequest::max_reply_bytes).number(3);
  message.field("ping", &v1::PipeRequest::ping).number(4);
  message.field("release", &v1::PipeRequest::release).number(5);
  message.field("callback_replies", &v1::PipeRequest::callback_replies).number(6);
  message.field("callback_credit", &v1::PipeRequest::callback_credit).number(7);
  message.field("streams", &v1::PipeRequest::streams).number(8);
}

void pin_fields(Struct<v1::PipeReply>& message) {
  message.field("replies", &v1::PipeReply::replies).number(1);
  message.field("draining", &v1::PipeReply::draining).number(2);
  message.field("credit", &v1::PipeReply::credit).number(3);
  message.field("ping", &v1::PipeReply::ping).number(4);
  message.field("next_bytes", &v1::PipeReply::next_bytes).number(5);
  message.field("callbacks", &v1::PipeReply::callbacks).number(6);
  message.field("streams", &v1::PipeReply::streams).number(7);
  message.field("dropped_callbacks", &v1::PipeReply::dropped_callbacks).number(8);
  message.field("max_request_bytes", &v1::PipeReply::max_request_bytes).number(9);
}

}  // namespace

template <v1::Message T>
void Describe<T>::describe(Struct<T>& message) {
  const std::string name = detail::readable_name(typeid(T));
  message.name("byname.v1." + name.substr(name.rfind(':') + 1));
  pin_fields(message);
}

template struct Describe<v1::EnumeratorInfo>;
template struct Describe<v1::FieldInfo>;
template struct Describe<v1::TypeInfo>;
template struct Describe<v1::MethodInfo>;
template struct Describe<v1::ServiceInfo>;
template struct Describe<v1::ListRequest>;
template struct Describe<v1::ListReply>;
template struct Describe<v1::ResolveRequest>;
template struct Describe<v1::ResolveReply>;
template struct Describe<v1::ResolveDetailReply>;
template struct Describe<v1::ErrorDetail>;
template struct Describe<v1::MetadataEntry>;
template struct Describe<v1::CallRequest>;
template struct Describe<v1::StreamPart>;
template struct Describe<v1::CallbackCall>;
template struct Describe<v1::CallbackReply>;
template struct Describe<v1::CallReply>;
template struct Describe<v1::PipeRequest>;
template struct Describe<v1::PipeReply>;

}  // namespace byname
