#pragma once

#include <byname/reflection/class.hpp>

namespace byname {

/// Describes a class whose objects stay in the server, and travel as references. Specialise
/// `Describe<T>` with `static void describe(Object<T>&)`, and call `def` and the rest of `Class`.
template <class T>
class Object : public Class<T> {
 public:
  /// The name of the service with its methods, such as "sql.Statement". By default it is the C++
  /// name, with dots between namespaces.
  void name(std::string service) { name_ = std::move(service); }

  /// Adds the methods of a base that is described as an object too, and lets an object of this
  /// class be given wherever the base is wanted.
  template <class Base>
  Object& base() {
    static_assert(detail::ObjectType<Base> && std::is_convertible_v<T*, Base*>,
                  "byname: base<B>() needs a public base that is described as an object");
    Object<Base> described;
    Describe<Base>::describe(described);
    this->inherit(described);
    bases_.push_back({&detail::class_of<Base>(), [](void* object) -> void* {
                        return static_cast<Base*>(static_cast<T*>(object));
                      }});
    return *this;
  }

 private:
  template <class Described>
  friend void detail::describe_object(TypeData& data);

  std::string name_;
  std::vector<ObjectClass::Base> bases_;
};

template <class T>
void detail::describe_object(TypeData& data) {
  ObjectClass& described = *data.object_class;
  const auto type = std::make_shared<Object<T>>();
  data.name = dotted_name(typeid(T));
  described.size = sizeof(T);
  described.methods = type;
  described.self = type_of<Self<T>>();
  described.const_self = type_of<Self<const T>>();
  Describe<T>::describe(*type);
  if (!type->name_.empty()) data.name = type->name_;
  data.doc = type->doc();
  described.bases = type->bases_;
}

}  // namespace byname
