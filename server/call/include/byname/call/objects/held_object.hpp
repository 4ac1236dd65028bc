#pragma once

#include <boost/intrusive/list.hpp>
#include <byname/call/objects/reference_id.hpp>
#include <byname/reflection/detail/caller_link.hpp>

// The records of an `ObjectTable`, whose mutex guards whatever in them can change.

namespace byname::detail {

class Service;
class TurnQueue;
struct HeldObject;

/// The references of one caller, or of one host's anonymous callers.
struct ObjectAccount {
  bool anonymous = false;
  std::string name;
  /// With one more for each running call that may make some.
  mutable std::size_t count = 0;
};

/// What many references have in common.
struct ObjectGrant {
  const ObjectClass* of = nullptr;
  bool is_const = false;
  /// Those of the methods that led to the object.
  std::vector<std::string> roles;
  mutable std::int64_t alive = 0;
};

/// The objects that a call was given, which its results keep alive.
struct KeptArguments {
  std::size_t holds = 1;
  std::vector<HeldObject*> objects;
};

template <class Tag>
using ObjectHook =
    boost::intrusive::list_base_hook<boost::intrusive::tag<Tag>,
                                     boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
template <class Tag>
using ObjectList = boost::intrusive::list<HeldObject, boost::intrusive::base_hook<ObjectHook<Tag>>,
                                          boost::intrusive::constant_time_size<false>>;
/// Among a pipe's objects, or the leased ones, oldest first; and at last among those to be
/// destroyed.
struct ByHolder;
/// Among its maker's children, oldest first.
struct ByMaker;

/// One sending of an object. A million may be alive, so it is kept small.
struct HeldObject : ObjectHook<ByHolder>, ObjectHook<ByMaker> {
  ReferenceId id;
  std::shared_ptr<void> object;
  /// Claimed for as long as this lasts.
  TurnQueue* turn = nullptr;
  /// Null for a named object, which has a record only while it has results.
  const ObjectGrant* grant = nullptr;
  /// Null once it no longer counts for its caller.
  const ObjectAccount* account = nullptr;
  HeldObject* maker = nullptr;
  KeptArguments* arguments = nullptr;
  ObjectList<ByMaker> children;
  /// By its reference, its calls and its results. The object goes with the last.
  std::uint32_t holds = 1;
  std::uint32_t calls = 0;
  /// In the table's ticks.
  std::uint32_t used_at = 0;
  bool leased = false;
  bool released = false;
  /// It, or a descendant, has been kept as an argument, and so counts until it is destroyed.
  bool was_kept = false;
};

struct NamedMaker : HeldObject {
  std::shared_ptr<const Service> service;
};

/// The objects that last as long as one pipe.
struct PipeObjects {
  ObjectList<ByHolder> held;
  bool ended = false;
};

}  // namespace byname::detail
