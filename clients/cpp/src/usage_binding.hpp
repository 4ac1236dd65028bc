#pragma once

#include <byname/client/detail/byte_channel.hpp>
#include <byname/client/detail/pending_call.hpp>
#include <byname/codec/codec.hpp>

#include "type_adapter.hpp"

namespace byname::detail::remote {

/// How a caller uses a method: the C++ types, and the names that its arguments go to.
struct Usage {
  struct Part {
    Type type;
    /// Empty for an argument given by position.
    std::string name;
  };

  Usage(Form form, Arguments given, Type reply);
  bool matches(Form other_form, Arguments given, Type other_reply) const;
  bool in_json() const;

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
    /// Null for an argument that is left out.
    std::unique_ptr<const Codec> codec;
  };

  void check_form(Form form) const;
  void check_json(const Usage& usage, const std::vector<std::string>& positions) const;
  void bind_arguments(const Usage& usage, const std::vector<std::string>& positions);
  Type adapt_reply(Type reply);

  v1::MethodInfo method_;
  GrpcRoute route_;
  TypeAdapter sent_;
  TypeAdapter received_;
  std::vector<Encoder> encoders_;
  /// Null if the caller drops the reply.
  std::unique_ptr<const Codec> decoder_;
  bool json_reply_;
};

}  // namespace byname::detail::remote
