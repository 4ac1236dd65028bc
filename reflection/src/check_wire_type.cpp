#include <fmt/format.h>

#include <algorithm>
#include <byname/reflection/detail/initial_values.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/signature.hpp>
#include <map>
#include <set>

#include "type_walk.hpp"

// Each function gives the mistake that it finds, or nothing.

namespace byname {
namespace {

constexpr std::uint32_t largest_number = (1U << 29U) - 1;
constexpr std::uint32_t first_reserved_number = 19000;

class Names {
 public:
  std::string add(const std::string& name) {
    if (!is_identifier(name)) return quoted(name) + " is not an identifier";
    return seen_.insert(name).second ? std::string() : quoted(name) + " is defined twice";
  }

 private:
  std::set<std::string> seen_;
};

/// Whether a sender could not ask for the empty value, because that looks like leaving it out.
bool hides_empty(Type type, const void* initial) {
  const Value value(type, const_cast<void*>(initial));
  switch (type.kind()) {
    case Kind::optional: return !value.is_nil();
    case Kind::list:
    case Kind::map: return type.length() == 0 && *value.size() > 0;
    case Kind::converted: {
      // A hook may refuse the initial value, as that of a null `const char*` does.
      const Kind travels = type.wire().kind();
      if (travels != Kind::optional && travels != Kind::list && travels != Kind::map) return false;
      const Box wire(type.element());
      type.access<ConvertAccess>().to_wire(initial, wire.address());
      return hides_empty(type.element(), wire.address());
    }
    default: return false;
  }
}

std::string check_defaults(Type type) {
  const detail::InitialValues initial_values(type);
  for (const Field& field : type.fields()) {
    const void* initial = initial_values.of(field);
    if (initial != nullptr && hides_empty(field.wire_type, initial)) {
      return fmt::format("{} has a default that is not empty, so no caller could send an empty {}",
                         quoted(field.name), field.type.name());
    }
  }
  return {};
}

std::string check_fields(Type type) {
  Names names;
  std::map<std::uint32_t, std::string> numbers;
  for (const Field& field : type.fields()) {
    if (std::string mistake = names.add(field.name); !mistake.empty()) return mistake;
    if (field.read_only) return quoted(field.name) + " is const, so it cannot be received";
    if (field.number == 0 || field.number > largest_number ||
        (field.number >= first_reserved_number && field.number < first_hashed_number)) {
      return fmt::format("{} has the number {}, which protobuf does not allow", quoted(field.name),
                         field.number);
    }
    if (const auto [entry, is_new] = numbers.try_emplace(field.number, field.name); !is_new) {
      return fmt::format("{} and {} both have field number {}; pin the newer with .number(n)",
                         quoted(entry->second), quoted(field.name), field.number);
    }
    for (const std::string& former : field.former_names) {
      const auto claims = [&](const Field& other) {
        return other.name == former ||
               (&other != &field && std::ranges::count(other.former_names, former) > 0);
      };
      if (std::ranges::any_of(type.fields(), claims)) {
        return fmt::format("{} was {}, a name that is still in use", quoted(field.name),
                           quoted(former));
      }
    }
  }
  try {
    return check_defaults(type);
  } catch (const std::exception& error) {
    return std::string("making its initial value threw: ") + error.what();
  }
}

std::string check_enumerators(Type type) {
  if (type.enumerators().empty()) return "it has no values";
  if (!is_integer(type.element().kind())) return "its underlying type is not an integer";
  Names names;
  for (const Enumerator& value : type.enumerators()) {
    if (std::string mistake = names.add(value.name); !mistake.empty()) return mistake;
    const bool wrapped = value.value < 0 && is_unsigned(type.element().kind());
    if (!type.data().is_flags && (wrapped || !std::in_range<std::int32_t>(value.value))) {
      return quoted(value.name) + " does not fit the 32 bits of a protobuf enum";
    }
  }
  return {};
}

std::string check_one(Type type) {
  const TypeData& data = type.data();
  if (!data.mistake.empty()) return data.mistake;
  if (!data.wire_name.empty() && !is_dotted_name(data.wire_name)) {
    return "its wire name " + quoted(data.wire_name) + " is not identifiers joined by dots";
  }
  if (data.object_class != nullptr && !is_dotted_name(data.name)) {
    return "its name is not identifiers joined by dots; choose one with type.name(...)";
  }
  if (!data.is_overlay && data.construct == nullptr) return "it has no default constructor";
  if (data.is_pointer && data.element && data.element.data().construct == nullptr) {
    return data.element.name() +
           " has no default constructor; if it is an abstract base, list its subtypes";
  }
  if (data.kind == Kind::list && data.length == 0 &&
      type.access<ListAccess>().style() == ListAccess::Style::array) {
    return "it is an array with no elements";
  }
  if (data.kind == Kind::enumeration) return check_enumerators(type);
  return data.kind == Kind::structure ? check_fields(type) : std::string();
}

}  // namespace

Status check_wire_type(Type type) {
  Status status;
  detail::any_within(type, [&status](Type part) {
    if (const std::string mistake = check_one(part); !mistake.empty()) {
      status = Status(Code::invalid_argument, part.name() + ": " + mistake);
    }
    return !status.ok();
  });
  return status;
}

Status check_receivable(Type type) {
  Status status;
  detail::any_within(type, [&status](Type part) {
    if (const char* reason = part.data().send_only) {
      status = Status(Code::invalid_argument, part.name() + " can only be a result: " + reason);
    }
    return !status.ok();
  });
  return status;
}

}  // namespace byname
