#pragma once

#include <byname/reflection/detail/define.hpp>
#include <byname/reflection/overload.hpp>
#include <byname/reflection/signature.hpp>

namespace byname {

/// The methods of `T` that callers may reach. It holds no object, so one `Class` serves many.
template <class T>
class Class : public ClassInfo {
 public:
  Class() = default;

  /// Every public member function that Boost.Describe lists for `T`, its parameters positional.
  static Class described() {
    namespace describe = boost::describe;
    static_assert(describe::has_describe_members<T>::value,
                  "byname: Class<T>::described() needs BOOST_DESCRIBE_CLASS or "
                  "BOOST_DESCRIBE_STRUCT, in the type's own namespace");
    constexpr unsigned wanted =
        describe::mod_public | describe::mod_function | describe::mod_inherited;
    Class result;
    boost::mp11::mp_for_each<describe::describe_members<T, wanted>>(
        [&](auto member) { result.def(member.name, member.pointer); });
    return result;
  }

  /// `function` is a member function, or a callable whose first parameter is the object. Extras
  /// are one `arg` a parameter, a doc string, `role(...)` and the tags of extras.hpp, such as
  /// `concurrent`, in any order.
  template <class F, class... Extras>
  Class& def(std::string_view name, F function, const Extras&... extras) {
    using Traits = detail::CallableTraits<F>;
    constexpr bool has_signature = requires { typename Traits::Returned; };
    static_assert(has_signature,
                  "byname: def needs a function whose parameter types are fixed; a generic lambda "
                  "has none");
    if constexpr (has_signature) {
      using Returned = typename Traits::Returned;
      using Parameters = decltype(without_object<F>(typename Traits::Parameters()));
      using Unserved = decltype(detail::unserved_in_signature<Returned>(Parameters()));
      if constexpr (detail::is_empty_list<Unserved>) {
        detail::define<T, F, Returned>(add_method(name), std::move(function), Parameters(),
                                       std::index_sequence_for<Extras...>(), extras...);
      } else {
        detail::explain_unserved<boost::mp11::mp_front<Unserved>>();
      }
    }
    return *this;
  }

  /// A data member, as `get_<name>` and `set_<name>(value)`. It has no setter if it is const, holds
  /// a view or cannot be received. Or a getter, and then a setter if there is one. The other extras
  /// apply to both.
  template <class Getter, class... Extras>
  Class& property(std::string_view name, Getter getter, const Extras&... extras) {
    if constexpr (std::is_member_object_pointer_v<Getter>) {
      using M = std::remove_reference_t<std::invoke_result_t<Getter, T&>>;
      const auto get = [getter](const T& object) -> const M& { return object.*getter; };
      if constexpr (!std::is_move_assignable_v<M> || detail::ConvertedOneWay<M> ||
                    !detail::is_empty_list<detail::Unserved<M>>) {
        return property(name, get, extras...);
      } else {
        // A view that was set would point into a request that has ended.
        if (type_of<M>().borrows() || !check_receivable(type_of<M>()).ok()) {
          return property(name, get, extras...);
        }
        const auto set = [getter](T& object, M value) { object.*getter = std::move(value); };
        return property(name, get, set, extras...);
      }
    } else {
      return def("get_" + std::string(name), std::move(getter), extras...);
    }
  }
  template <class Getter, class Setter, class... Extras>
    requires requires { typename detail::CallableTraits<Setter>::Returned; }
  Class& property(std::string_view name, Getter getter, Setter setter, const Extras&... extras) {
    auto value = arg("value");
    if constexpr ((std::is_same_v<Extras, ReturnsBytes> || ...)) value.bytes();
    property(name, std::move(getter), extras...);
    return def("set_" + std::string(name), std::move(setter), value, extras...);
  }

  /// Adds the methods of a base's `Class`. One that this class defines by the same name wins.
  template <class Base>
  Class& inherit(const Class<Base>& base) {
    static_assert(std::is_convertible_v<T*, Base*>, "byname: inherit needs a public base's Class");
    add_inherited(
        base, [](void* object) -> void* { return static_cast<Base*>(static_cast<T*>(object)); });
    return *this;
  }

  /// Callers get `code`, and the exception's `what()` if it has one, when a method throws an `E`.
  template <class E>
  Class& translate(Code code) {
    return translate<E>([code](const E& error) {
      if constexpr (requires { error.what(); }) {
        return Error(code, error.what());
      } else {
        return Error(code, detail::readable_name(typeid(E)));
      }
    });
  }

  /// Callers get the `Error` that `function` returns for the `E` that a method threw. The first
  /// translation that fits is used. Several threads may call `function` at once.
  template <class E, class F>
  Class& translate(F function) {
    constexpr bool fits = std::is_invocable_r_v<Error, const F&, const E&>;
    static_assert(fits,
                  "byname: translate<E> takes a byname::Code, or a function that takes a const E& "
                  "and returns a byname::Error");
    if constexpr (fits) {
      add_translator([function = std::move(function)](const std::exception_ptr& thrown) {
        return translated<E>(thrown, function);
      });
    }
    return *this;
  }

  /// Every method of the class needs this role.
  Class& require(const Role& role) {
    add_role(role.name);
    return *this;
  }

  using ClassInfo::doc;
  Class& doc(std::string text) {
    set_doc(std::move(text));
    return *this;
  }

 private:
  template <class F, class... P>
  static auto without_object(detail::Types<P...> parameters) {
    if constexpr (std::is_void_v<T> || std::is_member_function_pointer_v<F>) {
      static_assert(!std::is_member_function_pointer_v<F> ||
                        std::is_invocable_v<F, std::add_pointer_t<T>, P...>,
                    "byname: this member function belongs to neither the class nor a public base");
      return parameters;
    } else {
      using First = boost::mp11::mp_front<detail::Types<P..., void>>;
      static_assert(std::is_reference_v<First> && std::is_convertible_v<T&, First>,
                    "byname: a callable's first parameter must be a reference to the object");
      return boost::mp11::mp_pop_front<detail::Types<P...>>();
    }
  }

  template <class E, class F>
  static Status translated(const std::exception_ptr& thrown, const F& function) {
    try {
      std::rethrow_exception(thrown);
    } catch (const E& exception) {
      const Error error = std::invoke(function, exception);
      return error;
    } catch (...) {
      return {};
    }
  }
};

/// Free functions and lambdas, exposed as a service with no object.
using Functions = Class<void>;

}  // namespace byname
