#pragma once

#include <byname/reflection/method.hpp>

// What `Class::def` takes after the method, in any order.

namespace byname {

struct NoDefault {};

/// Names one parameter. `arg("n") = 5` gives it a default.
template <Use use, class Default = NoDefault>
class Arg : public FieldSetters<Arg<use, Default>> {
 public:
  Default default_value;

  explicit Arg(std::string_view name) { this->options.name = name; }
  Arg(const FieldOptions& options, Default value) : default_value(std::move(value)) {
    this->options = options;
  }

  template <class T>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): the syntax of a default argument
  Arg<use, std::decay_t<T>> operator=(T&& value) const {
    static_assert(use != Use::out, "byname: an out parameter cannot have a default");
    return {this->options, std::forward<T>(value)};
  }
};

inline Arg<Use::in> arg(std::string_view name) { return Arg<Use::in>(name); }
/// A reference or pointer that the method fills: a field of the reply, beside `result`.
inline Arg<Use::out> out(std::string_view name) { return Arg<Use::out>(name); }
/// A reference or pointer that is a field of both the request and the reply.
inline Arg<Use::inout> inout(std::string_view name) { return Arg<Use::inout>(name); }

/// The method is thread-safe: it takes no turn, and overlaps every other method.
inline constexpr struct Concurrent {
} concurrent;
/// The method is quick and never waits, so it may run on an I/O thread.
inline constexpr struct Nonblocking {
} nonblocking;
/// The method changes nothing. Schemas say so, and an AI agent may then call it without asking.
inline constexpr struct ReadOnly {
} read_only;
/// Strings in the result, or in the streams' items, are binary.
inline constexpr struct ReturnsBytes {
} returns_bytes;
/// Each object in the result gets a turn of its own, and outlives the object that made it.
inline constexpr struct Independent {
} independent;
/// The objects that the result points to live as long as the object that gave them.
inline constexpr struct BorrowedResult {
} borrowed;

struct Role {
  std::string name;
};
/// Only callers with this role can call, or see, the method.
inline Role role(std::string name) { return {std::move(name)}; }

}  // namespace byname
