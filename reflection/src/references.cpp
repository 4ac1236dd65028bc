#include <boost/algorithm/string/replace.hpp>
#include <byname/reflection/runtime_types.hpp>
#include <byname/reflection/signature.hpp>
#include <byname/reflection/type_of.hpp>

#include "type_walk.hpp"

namespace byname {

void* ObjectClass::as(const ObjectClass& wanted, void* object) const {
  if (reference == wanted.reference) return object;
  for (const Base& base : bases) {
    if (void* found = base.of->as(wanted, base.upcast(object))) return found;
  }
  return nullptr;
}

std::vector<const ObjectClass*> classes_within(Type type) {
  std::vector<const ObjectClass*> classes;
  detail::any_within(type, [&classes](Type part) {
    if (const ObjectClass* found = part.data().object_class) classes.push_back(found);
    return false;
  });
  return classes;
}

namespace detail {
namespace {

/// Values of the new type are those of `like`, to any code that does not know better.
void disguise(TypeData& data, Type like) {
  std::string mangled_name = std::move(data.mangled_name);
  data = like.data();
  data.same_as = nullptr;
  data.name.clear();
  data.mangled_name = std::move(mangled_name);
}

}  // namespace

constinit thread_local CallerLink* CallerLink::current = nullptr;

CallerLink& caller_link() {
  if (CallerLink::current == nullptr) {
    throw Error(Code::failed_precondition, "objects and callbacks travel only in a server's calls");
  }
  return *CallerLink::current;
}

std::string send_object(SentObject sent) {
  if (CallerLink::current == nullptr) return '<' + sent.of.name() + '>';
  return CallerLink::current->send(std::move(sent));
}

std::string dotted_name(const std::type_info& type) {
  return boost::replace_all_copy(readable_name(type), "::", ".");
}

void fill_reference(TypeData& data, void (*describe)(TypeData&)) {
  disguise(data, type_of<std::string>());
  data.object_class = new ObjectClass();
  data.object_class->reference = Type(&data);
  describe_later(data, describe);
}

void fill_callback(TypeData& data, Type arguments, Type result) {
  disguise(data, type_of<std::uint64_t>());
  std::vector<Field> fields(arguments.fields().begin(), arguments.fields().end());
  for (Field& field : fields) field.name = "arg" + std::to_string(field.number);
  // They last as the types do, and are guarded by the same mutex.
  static auto& overlays = *new std::vector<std::shared_ptr<const TypeData>>();
  overlays.push_back(overlay_struct("arguments", std::move(fields)));
  data.callback = new CallbackType{Type(overlays.back().get()), result};
}

Result<CallerLink::Taking> taking_for(Type type, bool owned, bool borrowed) {
  const auto holds = [type](Ownership ownership) {
    return any_within(type, [ownership](Type part) { return part.data().ownership == ownership; });
  };
  const auto leads_elsewhere = [](Type part) {
    const TypeData& data = part.data();
    return (data.is_view || data.is_shared_pointer) && !classes_within(part).empty();
  };
  const bool moves = owned && !any_within(type, leads_elsewhere);
  if (borrowed) return moves ? CallerLink::Taking::move : CallerLink::Taking::borrow;
  if (holds(Ownership::borrowed) || (!moves && holds(Ownership::sole))) {
    return Status(Code::invalid_argument, "an object that it neither owns nor shares");
  }
  return moves ? CallerLink::Taking::move : CallerLink::Taking::copy;
}

}  // namespace detail
}  // namespace byname
