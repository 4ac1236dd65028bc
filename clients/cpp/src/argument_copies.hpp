#pragma once

#include <byname/codec/scratch.hpp>

#include "held_reference.hpp"

namespace byname::detail::remote {

/// A call's arguments, kept until it is known how the server takes them.
class ArgumentCopies {
 public:
  /// Null if one has no copy: it cannot travel, or be read back as it was. Adds each `Remote` to
  /// `objects`.
  static std::unique_ptr<ArgumentCopies> of(Arguments given, ObjectList& objects,
                                            const ClientSession& sender);

  /// They have no names, and a callback has no value.
  Arguments arguments() const { return arguments_; }

 private:
  /// Null if the argument has no copy.
  const void* copy(const Argument& argument);

  Scratch scratch_;
  std::vector<Argument> arguments_;
};

}  // namespace byname::detail::remote
