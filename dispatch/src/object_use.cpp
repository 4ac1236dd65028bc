#include "object_use.hpp"

namespace byname::detail {
namespace {

void refuse_if(bool mistaken, const std::string& mistake) {
  if (mistaken) throw std::invalid_argument(mistake);
}

/// Returns whether `type` holds any.
bool add_classes(ObjectUse& use, Type type) {
  const std::vector<const ObjectClass*> found = classes_within(type);
  use.classes.insert(use.classes.end(), found.begin(), found.end());
  return !found.empty();
}

void add_callback(ObjectUse& use, const Method& method, const Field& field,
                  const CallbackType& callback) {
  const std::string it = "the callback \"" + field.name + "\" ";
  for (const Status& status :
       {check_wire_type(callback.arguments), check_wire_type(callback.result),
        check_receivable(callback.result)}) {
    refuse_if(!status.ok(), it + "cannot travel: " + std::string(status.message()));
  }
  refuse_if(!taking_for(callback.arguments, true, false).ok(),
            it + "takes an object that nothing would keep alive; give it a std::shared_ptr");
  refuse_if(callback.result.borrows(), it + "returns a view, which nothing would keep alive");
  refuse_if(!classes_within(callback.result).empty(),
            it + "returns an object, whose turn the method would not have");
  refuse_if(method.nonblocking && callback.result.kind() != Kind::none,
            it + "waits for its result, which a nonblocking method may not do");
  add_classes(use, callback.arguments);
  use.takes_callbacks = true;
}

}  // namespace

Method with_self(Method method, const ObjectClass* receiver) {
  if (receiver == nullptr) return method;
  FieldOptions options;
  options.name = "self";
  Field& self = method.parameters.emplace_back().field;
  self = options.make_field(method.takes_const_object ? receiver->const_self : receiver->self);
  self.required = true;
  method.by_address = method.direct = nullptr;
  refuse_if(method.parameters.size() > max_parameters, "with self it has over 64 parameters");
  return method;
}

ObjectUse object_use(const Method& method, const Signature& signature,
                     const ObjectClass* receiver) {
  ObjectUse use;
  use.receiver = receiver;
  refuse_if(add_classes(use, signature.request) && signature.client_streams,
            "a stream of requests cannot hold objects, whose turns the method would not have");
  for (const Parameter& parameter : method.parameters) {
    if (const CallbackType* callback = parameter.field.type.wire().data().callback) {
      add_callback(use, method, parameter.field, *callback);
    }
  }
  use.gives_objects = add_classes(use, signature.reply);
  refuse_if(method.borrowed && method.independent,
            "a borrowed object lives as long as its giver, so it cannot be independent");
  refuse_if((method.borrowed || method.independent) && !use.gives_objects,
            "borrowed and independent are for a result whose class is described as an object");
  const auto taking = taking_for(
      signature.reply, !signature.server_streams && !method.returns_reference, method.borrowed);
  refuse_if(!taking.ok(), "it gives " + std::string(taking.status().message()) +
                              "; add byname::borrowed if that lives as long as the object that "
                              "gives it, and otherwise give a std::shared_ptr");
  use.taking = *taking;
  return use;
}

}  // namespace byname::detail
