#pragma once

#include <byname/reflection/signature.hpp>
#include <byname/reflection/type_of.hpp>

// The messages of byname/v1/dispatcher.proto, which documents them, as plain structs for byname's
// own codec. Those of a call hold views, so that carrying one copies nothing.

namespace byname::v1 {

/// Metadata that any method's own gRPC path understands.
inline constexpr std::string_view format_key = "byname-format";  ///< "json": messages are JSON
inline constexpr std::string_view id_key = "byname-id";  ///< in decimal: refuse another signature
inline constexpr std::string_view not_started_key = "byname-not-started";  ///< a trailer
inline constexpr std::string_view overloaded_key = "byname-overloaded";    ///< a trailer

/// Metadata of a pipe whose caller keeps within its credit, which starts at this many bytes.
inline constexpr std::string_view paced_key = "byname-paced";
inline constexpr std::int64_t first_pipe_credit = 1 << 20;
/// The credit of a stream on a pipe, and of callbacks with no result; and what each costs beyond
/// its bytes.
inline constexpr std::int64_t first_stream_credit = 256 << 10;
inline constexpr std::int64_t first_callback_credit = 256 << 10;
inline constexpr std::size_t item_cost = 5;
inline constexpr std::size_t callback_cost = 32;

/// Metadata of a caller that takes several of a stream's items in one message, up to this size.
inline constexpr std::string_view bundles_key = "byname-bundles";
inline constexpr std::size_t largest_bundle = 64 << 10;

/// Metadata with the reference on which to call a method that reads a stream.
inline constexpr std::string_view self_key = "byname-self";

struct EnumeratorInfo {
  std::string name;
  std::int64_t value = 0;
  std::string doc;
};

struct FieldInfo {
  std::string name;
  std::uint32_t number = 0;
  std::uint32_t type = 0;
  std::string doc;
  bool required = false;
  std::string default_json;
  std::vector<std::string> former_names;
};

struct TypeInfo {
  std::string kind;
  std::string name;
  std::string doc;
  std::uint32_t element = 0;
  std::uint32_t key = 0;
  std::uint64_t length = 0;
  std::vector<FieldInfo> fields;
  std::vector<EnumeratorInfo> enumerators;
  std::vector<std::int64_t> shape{};
};

struct MethodInfo {
  std::string name;
  std::uint64_t id = 0;
  std::string doc;
  std::string signature;
  bool client_streaming = false;
  bool server_streaming = false;
  bool has_outputs = false;
  std::vector<TypeInfo> types;
  std::uint32_t request_type = 0;
  std::uint32_t reply_type = 0;
  bool takes_self = false;
  bool read_only = false;
  bool independent = false;
};

struct ServiceInfo {
  std::string name;
  std::string doc;
  std::vector<MethodInfo> methods;
  bool built_in = false;
  bool of_objects = false;
};

struct ListRequest {
  std::string prefix;
  bool with_types = false;
};

struct ListReply {
  std::vector<ServiceInfo> services;
};

struct ResolveRequest {
  std::string name;
  bool with_descriptors = false;
};

struct ResolveReply {
  MethodInfo method;
  std::vector<std::string> descriptors;
};

struct ResolveDetailReply {
  std::vector<TypeInfo> types;
  std::uint32_t type = 0;
  std::string json;
};

struct MetadataEntry {
  std::string_view key;
  std::string_view value;
};

struct CallRequest {
  std::uint64_t tag = 0;
  std::string_view name;
  std::uint64_t id = 0;
  std::string_view protobuf;
  std::optional<std::string_view> json;
  std::uint64_t timeout_micros = 0;
  std::vector<MetadataEntry> metadata;
  std::string_view result_reference{};
  std::vector<std::uint64_t> after{};
  std::uint64_t chain = 0;
  std::vector<std::uint64_t> callbacks{};
  std::uint64_t within = 0;
  bool streams = false;
};

struct StreamPart {
  std::uint64_t tag = 0;
  std::vector<std::string_view> items;
  std::uint64_t credit = 0;
  bool end = false;
  std::vector<MetadataEntry> metadata;
};

struct CallbackCall {
  std::uint64_t callback = 0;
  std::uint64_t tag = 0;
  std::string_view protobuf;
  std::optional<std::string_view> json;
};

struct CallbackReply {
  std::uint64_t tag = 0;
  std::int32_t code = 0;
  std::string_view message;
  std::string_view protobuf;
  std::optional<std::string_view> json;
};

struct ErrorDetail {
  std::string_view type;
  std::string_view protobuf;
  std::optional<std::string_view> json;
};

struct CallReply {
  std::uint64_t tag = 0;
  std::int32_t code = 0;
  std::string_view message;
  bool not_started = false;
  std::string_view protobuf;
  std::optional<std::string_view> json;
  std::vector<MetadataEntry> metadata;
  bool overloaded = false;
  std::vector<ErrorDetail> details{};
};

struct PipeRequest {
  std::vector<CallRequest> calls;
  std::vector<std::uint64_t> cancel;
  std::uint64_t max_reply_bytes = 0;
  bool ping = false;
  std::vector<std::string_view> release;
  std::vector<CallbackReply> callback_replies;
  std::uint64_t callback_credit = 0;
  std::vector<StreamPart> streams;
};

struct PipeReply {
  std::vector<CallReply> replies;
  bool draining = false;
  std::uint64_t credit = 0;
  bool ping = false;
  std::uint64_t next_bytes = 0;
  std::vector<CallbackCall> callbacks;
  std::vector<StreamPart> streams;
  std::vector<std::uint64_t> dropped_callbacks;
  std::uint64_t max_request_bytes = 0;
};

/// A signature as data, with conversions followed to what travels.
MethodInfo describe_method(const Signature& signature);
ResolveDetailReply describe_detail(Type type);

template <class T>
concept Message =
    detail::OneOf<T, EnumeratorInfo, FieldInfo, TypeInfo, MethodInfo, ServiceInfo, ListRequest,
                  ListReply, ResolveRequest, ResolveReply, ResolveDetailReply, MetadataEntry,
                  ErrorDetail, CallRequest, StreamPart, CallbackCall, CallbackReply, CallReply,
                  PipeRequest, PipeReply>;

}  // namespace byname::v1

template <byname::v1::Message T>
struct byname::Describe<T> {
  /// Compiled once, in dispatcher.cpp.
  static void describe(Struct<T>& message);
};
