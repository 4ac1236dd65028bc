#pragma once

// Serves a class with no `def`, through C++26 reflection. With this header, aggregates and enums
// need no description either. Include it before the first use of such a type, in every source file.

#ifndef __cpp_impl_reflection
#error "byname: <byname/reflect.hpp> needs C++26 reflection: GCC 16 or later, with -std=c++26 -freflection. With an older compiler, list the methods with byname::Class<T>::def."
#else

#include <byname/reflect/detail/object_bases.hpp>
#include <byname/reflect/detail/plan.hpp>
#include <byname/reflect/detail/values.hpp>
#include <byname/reflection/object.hpp>

namespace byname {

/// The public methods of `T` and of its public bases, and a property for each public data member.
/// `choices` are `only(...)` and `except(...)`. A later `def` replaces a method of the same name.
template <class T, detail::reflecting::Choice... choices>
Class<T> reflect() {
  Class<T> found;
  detail::reflecting::add_members<T, detail::reflecting::Scope::service, choices...>(found);
  Class<T> methods;
  methods.inherit(found).doc(found.doc());
  detail::reflecting::require_roles(methods);
  return methods;
}

/// A class marked `[[=byname::object]]` stays in the server, and travels as a reference.
template <class T>
  requires(std::is_class_v<T> && detail::reflecting::is_marked_object(^^T))
struct Describe<T> {
  static constexpr bool is_reflected = true;

  static void describe(Object<T>& type) {
    namespace meta = std::meta;
    namespace reflecting = detail::reflecting;
    if constexpr (constexpr auto name = reflecting::chosen_name(^^T); name != nullptr) {
      type.name(name);
    }
    template for (constexpr meta::info step :
                  std::define_static_array(reflecting::unguarded_overrides(^^T))) {
      [:step:]::add_to(type);
    }
    template for (constexpr meta::info base :
                  std::define_static_array(reflecting::object_bases(^^T))) {
      type.template base<typename[:base:]>();
    }
    reflecting::add_members<T, reflecting::Scope::object>(type);
    reflecting::require_roles<T>(type);
    constexpr auto dropped = std::define_static_array(reflecting::names_not_inherited(^^T));
    type.restrict_inherited(dropped);
  }
};

}  // namespace byname

#endif
