#pragma once

#include <byname/reflection/detail/caller_link.hpp>
#include <byname/reflection/status.hpp>
#include <byname/reflection/type.hpp>

namespace byname {

/// A method as the network sees it.
struct Signature {
  std::string service;
  std::string method;
  std::string doc;
  /// A struct with a field for each argument; or, if `client_streams`, the type of an item.
  Type request;
  /// The result; or, if `server_streams`, an item; or, if `has_outputs`, a struct of the result
  /// (as `result = 1`, unless void) and the outputs.
  Type reply;
  bool client_streams = false;
  bool server_streams = false;
  bool has_outputs = false;
  bool read_only = false;
  /// It is called on a reference: its first argument or, if `client_streams`, one in its metadata.
  bool takes_self = false;
  /// The objects that it gives are not released with that reference.
  bool independent = false;

  std::string full_name() const { return service + '.' + method; }
};

/// A type's shape on the wire, free of any compiler's spelling; docs/protocols.md has the grammar.
std::string canonical_text(Type type);
std::string canonical_text(const Signature& signature);
/// The 64-bit FNV-1a hash of the canonical text. Clients keep these: never change either.
std::uint64_t handle_id(const Signature& signature);

namespace detail {
/// That hash, for a text in pieces: `before` is the hash of what precedes this one.
std::uint64_t hash_id_text(std::string_view text, std::uint64_t before = 14695981039346656037U);
}  // namespace detail

/// Whether every part of `type` can cross the wire and mean the same on each transport.
Status check_wire_type(Type type);
/// Whether every part of `type` can be decoded, and not only encoded.
Status check_receivable(Type type);

/// The classes of the objects that a value of `type` can hold.
std::vector<const ObjectClass*> classes_within(Type type);

namespace detail {
/// How the objects within a value of `type` are sent. `owned` says that nobody else has the value,
/// and `borrowed` that what it points to will last. It fails if they cannot be sent safely.
Result<CallerLink::Taking> taking_for(Type type, bool owned, bool borrowed);
}  // namespace detail

}  // namespace byname
