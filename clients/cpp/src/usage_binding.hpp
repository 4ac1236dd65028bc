#pragma once

#include <byname/client/detail/byte_channel.hpp>
#include <byname/client/detail/pending_call.hpp>
#include <byname/codec/codec.hpp>

#include "callback_binding.hpp"

namespace byname::detail::remote {

/// How a caller uses a method: the C++ types, and the names that its arguments go to.
struct Usage {
  struct Part {
    Type type;
    /// Empty for an argument given by position.
    std::string name;
    /// No type unless it is a callback, whose parameters are then the tuple `type`.
    Type callback_result;

    bool operator==(const Part&) const = default;
  };

  Usage(Form form, Arguments given, Type reply);
  bool matches(Form other_form, Arguments given, Type other_reply) const;
  bool in_json() const;
  bool operator==(const Usage&) const = default;

  Form form;
  /// If the caller writes a stream, the one part is an item.
  std::vector<Part> arguments;
  Type reply;
};

/// A usage checked against one signature, with the codecs that carry it. Immutable.
class UsageBinding {
 public:
  /// `positions` names the parameters that arguments go to by position. Throws `Error` with both
  /// signatures if the usage does not fit.
  UsageBinding(v1::MethodInfo method, const Usage& usage, const std::vector<std::string>& positions,
               GrpcRoute route);

  const GrpcRoute& route() const { return route_; }
  const std::string& name() const { return method_.name; }
  bool client_streaming() const { return method_.client_streaming; }
  bool server_streaming() const { return method_.server_streaming; }
  bool takes_self() const { return method_.takes_self; }
  bool independent() const { return method_.independent; }

  /// Finds the objects in a reply or an item. It is of no use in JSON.
  const ReferenceFinder& reply_objects() const { return reply_objects_; }
  /// Whether replies bring objects for the client to hold.
  bool gives_objects() const { return reply_objects_.may_find_any() && !in_json(); }
  /// Whether they bring references as mere text.
  bool gives_references() const { return reply_objects_.may_find_any() && in_json(); }
  bool sends_remotes() const { return sent_.has_remotes(); }
  bool involves_objects() const { return gives_objects() || sends_remotes(); }
  /// Null unless the method's result is one object, and its other outputs hold none.
  const std::string* result_class() const { return result_class_; }
  /// For the argument at `position`, which must be a callback.
  const CallbackBinding& callback(std::size_t position) const {
    return *encoders_[position].callback;
  }

  /// Throws `Error` for a value that cannot travel.
  EncodedBytes encode(Arguments arguments) const;
  /// The arguments that `older` encoded for the same usage, encoded for this signature.
  EncodedBytes encode_again(const UsageBinding& older, std::string_view bytes) const;
  Status decode(std::string_view bytes, void* reply) const;

 private:
  /// Each argument is a message of one field. Protobuf joins messages by joining their bytes, so
  /// the arguments are encoded where they lie.
  struct Encoder {
    Type type;
    /// Null for an argument that is left out, and for a callback.
    std::unique_ptr<const Codec> codec = nullptr;
    std::unique_ptr<const CallbackBinding> callback = nullptr;

    void encode(const void* value, Output& output) const;
  };

  bool in_json() const { return route_.format == Format::json; }
  void check_form(Form form) const;
  void check_json(const Usage& usage, const std::vector<std::string>& positions) const;
  void bind_arguments(const Usage& usage, const std::vector<std::string>& positions);
  void bind_argument(Encoder& encoder, Type callback_result, const v1::FieldInfo& parameter,
                     const std::string& name);
  Type adapt_reply(Type reply);

  v1::MethodInfo method_;
  GrpcRoute route_;
  TypeAdapter sent_;
  TypeAdapter received_;
  std::vector<Encoder> encoders_;
  /// Null if the caller drops the reply.
  std::unique_ptr<const Codec> decoder_;
  bool json_reply_;
  ReferenceFinder reply_objects_;
  const std::string* result_class_;
};

/// Runs a step that binds or encodes a call, and gives what it throws as the call's failure.
Status try_binding(FunctionRef<void()> step);

}  // namespace byname::detail::remote
