#pragma once

#include <byname/codec/scratch.hpp>
#include <byname/reflection/runtime_types.hpp>
#include <byname/reflection/scalars.hpp>
#include <byname/reflection/value.hpp>
#include <limits>
#include <random>

namespace byname::testing {

/// Seeded values of any type, all fit to travel and rich in edge cases, and seeded run-time types.
/// Views in a value point into this object. Converted types must accept every wire value.
class RandomValues {
 public:
  explicit RandomValues(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }

  Box make(Type type) {
    Box box(type);
    fill(type, box.address());
    return box;
  }

  /// Overwrites a live value. Containers and pointers thin out as `depth` grows.
  void fill(Type type, void* value, int depth = 0) {
    switch (type.kind()) {
      case Kind::boolean: *static_cast<bool*>(value) = below(2) == 1; break;
      case Kind::float32: *static_cast<float*>(value) = real<float>(); break;
      case Kind::float64: *static_cast<double*>(value) = real<double>(); break;
      case Kind::string:
      case Kind::bytes:
        type.access<TextAccess>().assign(value, storage_.keep(text(type.kind() == Kind::bytes)));
        break;
      case Kind::enumeration: store_enumerator(type, value, enumerator(type)); break;
      case Kind::none:
      case Kind::structure:
      case Kind::tuple:
        for (const Field& field : type.fields()) {
          fill(field.wire_type, static_cast<std::byte*>(value) + field.offset, depth);
        }
        break;
      case Kind::list: fill_list(type, value, depth); break;
      case Kind::map: fill_map(type, value, depth); break;
      case Kind::optional:
        type.access<OptionalAccess>().reset(value);
        if (count(depth) > 0) {
          fill(type.element(), type.access<OptionalAccess>().emplace(value), depth + 1);
        }
        break;
      case Kind::variant: {
        const std::size_t index = below(type.fields().size());
        fill(type.fields()[index].wire_type, type.access<VariantAccess>().emplace(value, index),
             depth + 1);
        break;
      }
      case Kind::timestamp:
      case Kind::duration: fill_time(type, value); break;
      case Kind::converted: {
        const Box wire(type.element());
        fill(type.element(), wire.address(), depth);
        type.access<ConvertAccess>().from_wire(wire.address(), value);
        break;
      }
      default: {
        const std::uint64_t bits = integer(type.size());
        std::memcpy(value, &bits, type.size());
      }
    }
  }

  /// Lists, maps and structs around `leaves`, nested at most `depth` deep.
  Type make_type(std::span<const Type> leaves, int depth) {
    switch (depth == 0 ? 0 : below(5)) {
      case 1: return *list_of(make_type(leaves, depth - 1));
      case 2: {
        const Type key = make_type(leaves, static_cast<int>(below(2)));
        const Type value = make_type(leaves, depth - 1);
        return *map_of(key.comparable() ? key : type_of<std::string>(), value);
      }
      case 3: {
        const std::string name = "Random" + std::to_string(below(4));
        return *struct_of(name, make_fields(leaves, depth - 1));
      }
      default: return leaves[below(leaves.size())];
    }
  }

  std::vector<FieldSpec> make_fields(std::span<const Type> leaves, int depth) {
    std::vector<FieldSpec> fields;
    for (std::size_t left = 1 + below(5); left > 0; --left) {
      fields.push_back({"field_" + std::to_string(10 * left + below(10)), {}});
      fields.back().type = make_type(leaves, depth);
    }
    return fields;
  }

 private:
  std::size_t count(int depth) { return depth > 4 ? 0 : below(depth == 0 ? 6 : 3); }

  /// Bits of every length, and the extremes of an integer of `size` bytes.
  std::uint64_t integer(std::size_t size) {
    const std::uint64_t sign = std::uint64_t{1} << (8 * size - 1);
    const std::size_t shift = below(64);
    const std::uint64_t bits = engine_() >> shift;
    return std::array<std::uint64_t, 8>{
        0, sign, sign - 1, UINT64_MAX, -bits, bits, bits, bits}[below(8)];
  }

  template <class T>
  T real() {
    using Limits = std::numeric_limits<T>;
    // NaN has no order, so it cannot be a key.
    const T nan = in_key_ ? T{1} : Limits::quiet_NaN();
    const std::array edges{T{0}, -T{0}, Limits::max(), Limits::denorm_min(), -Limits::infinity(),
                           nan};
    if (below(3) == 0) return edges[below(edges.size())];
    return static_cast<T>(static_cast<std::int64_t>(integer(8))) / 1000;
  }

  std::string text(bool binary) {
    static constexpr std::array<std::string_view, 10> pieces{
        "a", "Z", " ", "word", "\"", "\\", "\n", std::string_view("\0", 1), "é", "\U0001F600"};
    std::string result;
    for (std::size_t left = below(below(8) == 0 ? 150 : 8); left > 0; --left) {
      result += binary ? std::string(1, static_cast<char>(below(256)))
                       : std::string(pieces[below(pieces.size())]);
    }
    return result;
  }

  std::int64_t enumerator(Type type) {
    const std::span<const Enumerator> all = type.enumerators();
    if (!type.data().is_flags) return all[below(all.size())].value;
    std::int64_t bits = 0;
    for (const Enumerator& flag : all) bits |= below(2) == 1 ? flag.value : 0;
    return bits;
  }

  void fill_time(Type type, void* value) {
    const Kind ticks = type.element().kind();
    const double quarters = (static_cast<double>(below(2000)) - 1000) / 4;
    if (ticks == Kind::float32) *static_cast<float*>(value) = static_cast<float>(quarters);
    if (ticks == Kind::float64) *static_cast<double*>(value) = quarters;
    if (is_float(ticks)) return;
    do {
      fill(type.element(), value);
    } while (!load_time(type, value));
  }

  Box make_key(Type type, int depth) {
    const bool outer = std::exchange(in_key_, true);
    Box key(type);
    fill(type, key.address(), depth + 1);
    in_key_ = outer;
    return key;
  }

  void fill_list(Type type, void* list, int depth) {
    using Style = ListAccess::Style;
    const auto& access = type.access<ListAccess>();
    const Type element = type.element();
    const std::size_t size = access.style() == Style::array ? type.length() : count(depth);
    access.clear(list);
    access.resize(list, size);
    if (access.style() == Style::view) access.point(list, storage_.make(element, size), size);
    for (std::size_t i = 0; i < size; ++i) {
      if (access.style() == Style::container) {
        access.insert(list, make_key(element, depth).address());
      } else {
        fill(element, const_cast<void*>(access.at(list, i)), depth + 1);
      }
    }
  }

  void fill_map(Type type, void* map, int depth) {
    const auto& access = type.access<MapAccess>();
    access.clear(map);
    for (std::size_t left = count(depth); left > 0; --left) {
      fill(type.element(), access.insert(map, make_key(type.key(), depth).address()), depth + 1);
    }
  }

  std::mt19937_64 engine_;
  Scratch storage_;
  bool in_key_ = false;
};

}  // namespace byname::testing
