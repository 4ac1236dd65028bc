#pragma once

#include <byname/client/detail/callback.hpp>
#include <byname/codec/codec.hpp>

#include "reference_finder.hpp"
#include "type_adapter.hpp"

namespace byname::detail::remote {

/// A caller's function checked against a parameter that is a callback, with the codecs that carry
/// its id, its arguments and its result. Immutable.
class CallbackBinding {
 public:
  /// `values` is a tuple of the function's parameters. The adapters must outlive this. Throws
  /// `std::invalid_argument` if the function does not fit.
  CallbackBinding(Type values, Type result, const v1::FieldInfo& parameter,
                  const std::vector<v1::TypeInfo>& types, TypeAdapter& sent, TypeAdapter& received);

  const std::string& name() const { return name_; }
  const ReferenceFinder& objects() const { return objects_; }

  /// Appends the field that gives the callback to the method.
  void encode_id(std::uint64_t id, Output& request) const;
  /// Throws whatever the function does, and `Error` for a value that cannot travel.
  std::string run(AnyCallback& function, std::string_view arguments) const;

 private:
  std::string name_;
  ReferenceFinder objects_;
  std::unique_ptr<const Codec> id_;
  std::unique_ptr<const Codec> arguments_;
  /// Null if the server wants no result.
  std::unique_ptr<const Codec> result_;
};

}  // namespace byname::detail::remote
