#pragma once

#include <boost/mp11/algorithm.hpp>
#include <byname/reflection/detail/local_thunk.hpp>
#include <byname/reflection/detail/object_parameters.hpp>
#include <byname/reflection/extras.hpp>

// Fills in a `Method` from a callable and its extras, and checks what the compiler can see.

namespace byname::detail {

template <class Extra>
inline constexpr bool is_arg = false;
template <Use use, class Default>
inline constexpr bool is_arg<Arg<use, Default>> = true;
template <class Extra>
inline constexpr bool is_output = false;
template <Use use, class Default>
inline constexpr bool is_output<Arg<use, Default>> = use != Use::in;

void add_parameter(Method& method, Use use, bool only_read, Type type);
void name_parameter(Method& method, std::size_t position, Use use, const FieldOptions& options);
void set_default(Method& method, std::size_t position, std::shared_ptr<const void> value);
/// Numbers the parameters that got no name, and settles which are required.
void finish_method(Method& method);

void apply_extra(Method& method, std::string_view doc);
void apply_extra(Method& method, const Role& role);
inline void apply_extra(Method& method, Concurrent /*tag*/) { method.concurrent = true; }
inline void apply_extra(Method& method, Nonblocking /*tag*/) { method.nonblocking = true; }
inline void apply_extra(Method& method, Independent /*tag*/) { method.independent = true; }
inline void apply_extra(Method& method, BorrowedResult /*tag*/) { method.borrowed = true; }
inline void apply_extra(Method& method, ReadOnly /*tag*/) { method.read_only = true; }
inline void apply_extra(Method& method, ReturnsBytes /*tag*/) { method.returns_bytes = true; }

/// The extra with which `reflect` lets callers omit the parameters from `first` on, whose default
/// arguments `thunk` leaves to the compiler.
struct CompilersDefaults {
  std::size_t first;
  Thunk thunk;
};
void apply_extra(Method& method, CompilersDefaults defaults);
/// How many of `count` arguments such a thunk must pass. Throws `RefusedArgument` if one of them
/// was omitted, unless its bit in `fillable` says that its slot holds a value to use instead.
std::size_t count_given(std::size_t count, std::uint64_t omitted, std::uint64_t fillable);

/// The default as a `T`, or null if it does not fit. The source is kept too, for views of it.
template <class T, class Default>
std::shared_ptr<const void> make_default(const Default& source) {
  static_assert(std::is_constructible_v<T, const Default&> &&
                    !(std::is_integral_v<T> && std::is_floating_point_v<Default>),
                "byname: this default cannot be converted to its parameter's type");
  static_assert(!std::is_null_pointer_v<Default> || !OneOf<T, std::string, std::string_view>,
                "byname: a string's default cannot be null; give it \"\", or take a "
                "std::optional<std::string>");
  struct Kept {
    explicit Kept(const Default& from) : source(from), value(static_cast<T>(source)) {}
    Default source;
    T value;
  };
  const std::shared_ptr<const Kept> held(new Kept(source));
  if constexpr (std::is_integral_v<T> && std::is_integral_v<Default>) {
    if (std::cmp_not_equal(+held->value, +source)) return nullptr;
  }
  return {held, std::addressof(held->value)};
}

/// The position among `P` of the parameter that extra number `index` names.
template <std::size_t parameters, std::size_t extras>
constexpr std::size_t named_position(const std::array<Use, parameters>& uses,
                                     const std::array<bool, extras>& args, std::size_t index) {
  std::size_t earlier = 0;
  for (std::size_t i = 0; i < index; ++i) earlier += args[i] ? 1 : 0;
  for (std::size_t position = 0; position < parameters; ++position) {
    if (uses[position] == Use::in && earlier-- == 0) return position;
  }
  return parameters;
}

template <std::size_t position, class Parameters, class Extra>
void apply_at(Method& method, const Extra& extra) {
  constexpr bool is_known = requires { apply_extra(method, extra); };
  static_assert(
      is_known,
      "byname: def takes args, a doc string, concurrent, nonblocking, read_only, returns_bytes, "
      "independent, borrowed and role(...) after the method");
  if constexpr (is_known) apply_extra(method, extra);
}

template <std::size_t position, class Parameters, Use use, class Default>
void apply_at(Method& method, const Arg<use, Default>& arg) {
  using P = boost::mp11::mp_at_c<Parameters, position>;
  using Traits = ParameterTraits<P>;
  static_assert(use == Use::in || Traits::needs_marking,
                "byname: out and inout mark a non-const reference or a pointer");
  name_parameter(method, position, use, arg.options);
  if constexpr (!std::is_same_v<Default, NoDefault>) {
    set_default(method, position, make_default<typename Traits::Plain>(arg.default_value));
    if constexpr (TakesObject<P>) {
      static_assert(ObjectTakenBy<P>::may_be_null,
                    "byname: an object that may be left out must be taken by pointer");
      method.parameters[position].field.wire_type =
          type_of<std::shared_ptr<typename Traits::Target>>();
    }
  }
}

template <class P>
concept RefersToTemporary = ParameterTraits<P>::refers_to_temporary;

template <class R, class... P>
constexpr void check_streams() {
  constexpr int contexts = (0 + ... + (ParameterTraits<P>::use == Use::context));
  constexpr int sinks = (0 + ... + (ParameterTraits<P>::use == Use::sink));
  constexpr int sources = (0 + ... + (ParameterTraits<P>::use == Use::source));
  constexpr int writers = (0 + ... + (ParameterTraits<P>::use == Use::writer));
  static_assert(sinks + writers <= 1 && sources <= 1,
                "byname: a method has at most one stream in each direction");
  static_assert(Returns<R>::coroutine || sinks + sources == 0,
                "byname: Sink and Source need a method that returns boost::asio::awaitable; a "
                "blocking method streams through Writer<T>&");
  static_assert(!Returns<R>::coroutine || writers == 0,
                "byname: Writer<T> blocks; a coroutine streams through Sink<T>");
  static_assert(!Returns<R>::coroutine || !(RefersToTemporary<P> || ...),
                "byname: a coroutine must take an Eigen::Ref or an Eigen::Map by value");
  static_assert(sinks + writers == 0 || std::is_void_v<typename Returns<R>::Value>,
                "byname: a method that streams its replies cannot also return a value");
  static_assert(sources == 0 || contexts + sinks + sources == sizeof...(P),
                "byname: a method that reads a Source takes no other arguments; put them in the "
                "stream's items");
}

/// The types in a signature that are not served.
template <class R, class... P>
auto unserved_in_signature(Types<P...> /*parameters*/)
    -> boost::mp11::mp_append<UnservedOrVoid<typename ParameterTraits<P>::Item>...,
                              UnservedOrVoid<typename Returns<R>::Value>>;

/// A parameter, or a stream's item, that nothing can decode. An output needs only an initial value.
template <class P, class Traits = ParameterTraits<P>>
concept CannotBeReceived = (Traits::use == Use::in || Traits::use == Use::source) &&
                           ConvertedOneWay<typename Traits::Item> &&
                           !(Traits::needs_marking && HasInitialValue<typename Traits::Item>);

template <class T, class F, class R, class... P, std::size_t... E, class... Extras>
void define(Method& method, F function, Types<P...> /*parameters*/,
            std::index_sequence<E...> /*indices*/, const Extras&... extras) {
  constexpr int named = (0 + ... + (ParameterTraits<P>::use == Use::in));
  constexpr int args = (0 + ... + is_arg<Extras>);
  static_assert(sizeof...(P) <= max_parameters, "byname: a method has at most 64 parameters");
  static_assert(args == 0 || args == named,
                "byname: give one arg(...) for each parameter, or none at all. Context, Sink, "
                "Source and Writer take no arg");
  static_assert((0 + ... + ParameterTraits<P>::needs_marking) <= (0 + ... + is_output<Extras>),
                "byname: a non-const reference or a raw pointer must be marked byname::out(...) "
                "or byname::inout(...), and is then one value; take an array as a std::span");
  static_assert(!(CannotBeReceived<P> || ...),
                "byname: a converted type that is a parameter must be assignable, and its "
                "byname::Convert needs a from_wire that takes what to_wire returns");
  check_streams<R, P...>();

  using Code = Thunks<T, F, R, Types<P...>, std::index_sequence_for<P...>>;
  (add_parameter(method, ParameterTraits<P>::use, ParameterTraits<P>::only_read,
                 type_of<typename ParameterTraits<P>::Item>()),
   ...);
  method.result = type_of<typename Returns<R>::Value>();
  method.returns_reference = std::is_lvalue_reference_v<R> && !ObjectType<std::remove_cvref_t<R>>;
  if constexpr (!std::is_void_v<T>) {
    method.takes_const_object = std::is_invocable_v<F&, const T&, P...>;
  }
  method.coroutine = Returns<R>::coroutine;
  method.thunk = &Code::thunk;
  if constexpr (FillsCallersValue<R> && (TakesCallersValue<P> && ...)) {
    method.by_address = reinterpret_cast<void (*)()>(&LocalThunk<Code>::by_address);
    if constexpr ((std::is_same_v<Extras, Concurrent> || ...) && Returns<R>::plain &&
                  (ReadsOrCopies<P> && ...)) {
      Direct<R, P...>* const direct = &Code::template call<Passed<P>...>;
      method.direct = reinterpret_cast<void (*)()>(direct);
      method.direct_signature = &typeid(Direct<R, P...>);
    }
  }
  // Not a shared_ptr<F>: its control block would be compiled again for each callable.
  void (*const discard)(const void*) = [](const void* held) { delete static_cast<const F*>(held); };
  const void* const held = new F(std::move(function));
  method.callable = std::shared_ptr<const void>(held, discard);

  if constexpr (args == 0 || args == named) {
    [[maybe_unused]] constexpr std::array<Use, sizeof...(P)> uses{ParameterTraits<P>::use...};
    [[maybe_unused]] constexpr std::array<bool, sizeof...(Extras)> names{is_arg<Extras>...};
    (apply_at<named_position(uses, names, E), Types<P...>>(method, extras), ...);
  }
  finish_method(method);
}

}  // namespace byname::detail
