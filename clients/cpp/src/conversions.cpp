#include "conversions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <byname/client/remote.hpp>
#include <byname/codec/loose_names.hpp>
#include <byname/reflection/array_access.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/scalars.hpp>
#include <cmath>

namespace byname::detail::remote {
namespace {

/// A long double holds every value of every kind exactly.
long double load_number(Kind kind, const void* address) {
  if (kind == Kind::float32) return load<float>(address);
  if (kind == Kind::float64) return load<double>(address);
  if (kind == Kind::uint64) return load<std::uint64_t>(address);
  return load_integer(kind, address);
}

template <class Float>
bool store_float(void* address, long double value, bool may_round) {
  const Float stored = as<Float>(address) = static_cast<Float>(value);
  return may_round ? std::isinf(stored) == std::isinf(value) : stored == value;
}

bool store_number(Kind kind, void* address, long double value, bool may_round) {
  if (kind == Kind::float32) return store_float<float>(address, value, may_round);
  if (kind == Kind::float64) return store_float<double>(address, value, may_round);
  // Floats become integers only on the way back from a float that an integer became.
  return value < 0 ? store_integer(kind, address, static_cast<std::int64_t>(value))
                   : store_integer(kind, address, static_cast<std::uint64_t>(value));
}

class NumberConversion final : public ConvertAccess {
 public:
  NumberConversion(Kind local, Kind remote) : local_(local), remote_(remote) {}

  void to_wire(const void* value, void* wire) const override {
    convert(local_, value, remote_, wire);
  }
  void from_wire(void* wire, void* value) const override { convert(remote_, wire, local_, value); }

 private:
  static void convert(Kind from, const void* source, Kind to, void* target) {
    const long double value = load_number(from, source);
    if (store_number(to, target, value, is_float(from))) return;
    throw std::invalid_argument(fmt::format(
        "{} does not fit {}",
        is_float(from) ? fmt::to_string(static_cast<double>(value)) : fmt::format("{:.0f}", value),
        kind_name(to)));
  }

  Kind local_;
  Kind remote_;
};

class EnumeratorConversion final : public ConvertAccess {
 public:
  EnumeratorConversion(Type text, v1::TypeInfo enumeration)
      : text_(text.access<TextAccess>()), enumeration_(std::move(enumeration)) {}

  void to_wire(const void* value, void* wire) const override {
    const std::string_view name = text_.view(value);
    const auto& all = enumeration_.enumerators;
    const auto exact = std::ranges::find(all, name, &v1::EnumeratorInfo::name);
    if (const auto* found = exact != all.end() ? &*exact : only_one_like(all, name)) {
      as<std::int32_t>(wire) = static_cast<std::int32_t>(found->value);
      return;
    }
    std::vector<std::string_view> known;
    for (const v1::EnumeratorInfo& enumerator : all) known.push_back(enumerator.name);
    throw std::invalid_argument(fmt::format("{} has no value {}{}", enumeration_.name, quoted(name),
                                            suggestion(name, known)));
  }

  void from_wire(void* wire, void* value) const override {
    const std::int64_t number = as<std::int32_t>(wire);
    const auto& all = enumeration_.enumerators;
    const auto found = std::ranges::find(all, number, &v1::EnumeratorInfo::value);
    if (found == all.end()) {
      throw std::invalid_argument(fmt::format("{} has no value {}", enumeration_.name, number));
    }
    text_.assign(value, found->name);
  }

 private:
  const TextAccess& text_;
  v1::TypeInfo enumeration_;
};

class ListAsArray final : public ArrayAccess {
 public:
  explicit ListAsArray(Type list) : list_(list.access<ListAccess>()) {}

  Lengths shape(const void* list, LengthRoom& room) const override {
    room[0] = list_.size(list);
    return {room.data(), 1};
  }
  const void* elements(const void* list) const override {
    return list_.size(list) > 0 ? list_.at(list, 0) : nullptr;
  }
  void* reshape(void* list, Lengths shape) const override {
    list_.resize(list, shape[0]);
    return const_cast<void*>(elements(list));
  }

 private:
  const ListAccess& list_;
};

class AlwaysPresent final : public OptionalAccess {
 public:
  const void* get(const void* value) const override { return value; }
  void* emplace(void* value) const override { return value; }
  void reset(void* /*value*/) const override {}
};

class PresentUnlessNull final : public OptionalAccess {
 public:
  const void* get(const void* value) const override { return as<Remote>(value) ? value : nullptr; }
  void* emplace(void* value) const override {
    reset(value);
    return value;
  }
  void reset(void* value) const override { as<Remote>(value).reset(); }
};

}  // namespace

std::unique_ptr<const Access> number_conversion(Kind local, Kind remote) {
  return std::make_unique<NumberConversion>(local, remote);
}

std::unique_ptr<const Access> enumerator_conversion(Type text, v1::TypeInfo enumeration) {
  return std::make_unique<EnumeratorConversion>(text, std::move(enumeration));
}

std::unique_ptr<const Access> list_as_array(Type list) {
  return std::make_unique<ListAsArray>(list);
}

std::unique_ptr<const Access> always_present() { return std::make_unique<AlwaysPresent>(); }

std::unique_ptr<const Access> present_unless_null() {
  return std::make_unique<PresentUnlessNull>();
}

}  // namespace byname::detail::remote
