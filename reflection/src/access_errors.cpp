#include <fmt/format.h>

#include <byname/reflection/type_of.hpp>

// What accessors throw, worded once for all types.

namespace byname::detail {

void throw_sliced(const std::type_info& actual, const std::type_info& declared) {
  throw Error(Code::internal,
              fmt::format("a {} cannot travel as its base {}, which would leave part of it out; "
                          "use a std::variant of the derived classes, or a byname::Convert",
                          readable_name(actual), readable_name(declared)));
}

void refuse_to_fill(const std::type_info& type) {
  throw Error(Code::failed_precondition,
              fmt::format("a {} can be sent, but not received or copied", readable_name(type)));
}

void throw_container_full(const std::type_info& type, std::size_t size) {
  throw Error(Code::invalid_argument,
              fmt::format("a new {} has room for only {} elements", readable_name(type), size));
}

}  // namespace byname::detail
