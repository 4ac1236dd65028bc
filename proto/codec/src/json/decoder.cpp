#include "json/decoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <byname/codec/base64.hpp>
#include <byname/codec/json/character.hpp>
#include <byname/codec/json/shapes.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/scalars.hpp>

#include "absent_fields.hpp"
#include "json/bare_variants.hpp"
#include "json/expectations.hpp"
#include "json/given_fields.hpp"
#include "json/reader.hpp"
#include "json/scalar_text.hpp"
#include "temporary.hpp"

namespace byname::json {
namespace {

void* past(void* address, std::size_t bytes) { return static_cast<std::byte*>(address) + bytes; }

/// Every function that takes a `value` replaces what it held, and returns false on a failure.
/// Those for containers stay out of line, so that `read` costs a scalar no stack frame.
class JsonDecoder : Reader {
 public:
  JsonDecoder(const Footprints& footprints, std::string_view input, Decoding& decoding,
              Trials& trials, bool is_on_trial)
      : Reader(input, decoding),
        footprints_(footprints),
        trials_(trials),
        is_on_trial_(is_on_trial) {}

  Status run(Type type, void* value) {
    const auto read_root = [&](Item& item) {
      if (is_on_trial_ && type.kind() == Kind::variant) return read_tagged(type, item, value);
      return type.data().is_overlay ? read_arguments(type, item, value) : read(type, item, value);
    };
    return document_.read(read_root) ? Status() : path_.status();
  }

 private:
  bool read(Type type, Item& item, void* value) {
    switch (type.kind()) {
      case Kind::none: return Document::is_null(item) || mismatch(type, item);
      case Kind::structure: return read_struct(type, item, value);
      case Kind::tuple: return read_tuple(type, item, value);
      case Kind::list: return read_list(type, item, value);
      case Kind::map: return read_map(type, item, value);
      case Kind::optional: return read_optional(type, item, value);
      case Kind::variant: return read_variant(type, item, value);
      case Kind::array: return read_numbers(type, item, value);
      case Kind::json: trials_.is_loose = true; return read_free_form(type, item, value);
      case Kind::converted:
        return read_converted(type, value,
                              [&](void* wire) { return read(type.element(), item, wire); });
      default: return read_scalar(type, item, value);
    }
  }

  [[gnu::noinline]] bool read_converted(Type type, void* value, auto read_wire) {
    const detail::Temporary wire(type.element());
    return read_wire(wire.address()) && path_.from_wire(type, wire.address(), value);
  }

  [[gnu::noinline]] bool read_numbers(Type type, Item& item, void* value) {
    return read_array(type, item, value, [this](Type scalar, Item& number, void* address) {
      return read(scalar, number, address);
    });
  }

  bool read_scalar(Type type, Item& item, void* value) {
    if (is_on_trial_) [[unlikely]] {
      trials_.is_loose |= !is_plain(type, Document::token(item));
      trials_.has_rounded |= is_rounded(type.kind(), Document::token(item));
    }
    const Kind kind = type.kind();
    const char lead = Document::lead(item);
    if (lead == '"') {
      std::string_view text;
      return document_.string(item, text) && read_text(type, text, value);
    }
    std::int64_t integer = 0;
    if (is_integer(kind) && item.get_int64().get(integer) == simdjson::SUCCESS) {
      return store_integer(kind, value, integer) || mismatch(type, item);
    }
    if (kind == Kind::float64 && Document::short_double(item, *static_cast<double*>(value)))
      return true;
    if (lead == '[' && type.data().is_flags) return read_flags(type, item, value);
    return (may_be_bare(kind, item) && store_scalar_text(type, Document::token(item), value)) ||
           mismatch(type, item);
  }

  /// From the contents of a string or a key.
  bool read_text(Type type, std::string_view text, void* value) {
    switch (type.kind()) {
      case Kind::string:
        if (!charge(text.size())) return false;
        type.access<TextAccess>().assign(
            value, type.data().is_view ? document_.lasting(text, decoding_.scratch) : text);
        return true;
      case Kind::bytes: return read_bytes(type, text, value);
      case Kind::converted:
        return read_converted(type, value,
                              [&](void* wire) { return read_text(type.element(), text, wire); });
      default:
        return (is_character(type) ? store_character(text, value)
                                   : store_scalar_text(type, trimmed(text), value)) ||
               mismatch(type, text);
    }
  }

  bool read_bytes(Type type, std::string_view text, void* value) {
    const std::size_t room = base64_room(text);
    if (!charge(room)) return false;
    const auto& access = type.access<TextAccess>();
    const bool is_view = type.data().is_view;
    const auto bytes =
        read_base64(text, is_view ? static_cast<char*>(decoding_.scratch.allocate(room))
                                  : access.resize(value, room));
    if (!bytes) return mismatch(type, text);
    if (is_view) {
      access.assign(value, *bytes);
    } else {
      access.resize(value, bytes->size());
    }
    return true;
  }

  [[gnu::noinline]] bool read_flags(Type type, Item& item, void* value) {
    std::int64_t bits = 0;
    const bool read_all = each_index(item, [&](Item& flag, std::size_t /*index*/) {
      if (Document::lead(flag) == '[') return mismatch(type, flag);
      if (!read_scalar(type, flag, value)) return false;
      bits |= load_integer(type.element().kind(), value);
      return true;
    });
    return read_all && store_enumerator(type, value, bits);
  }

  bool read_arguments(Type type, Item& item, void* value) {
    if (Document::is_null(item)) return settle(type, {}, value);
    if (Document::lead(item) != '[') return read_struct(type, item, value);
    const std::span<const Field> fields = type.fields();
    GivenFields given;
    const bool read_all = document_.each_element(item, [&](Item& argument) {
      if (given.count() == fields.size()) {
        if (!decoding_.refuse_unknown) return document_.skip(argument);
        return path_.fail(fmt::format("too many arguments: expected at most {}", fields.size()));
      }
      const Field& field = fields[given.count()];
      given.add(given.count());
      return read_field(field, argument, value);
    });
    return read_all && settle(type, given, value);
  }

  [[gnu::noinline]] bool read_struct(Type type, Item& item, void* value) {
    if (Document::lead(item) != '{') return mismatch(type, item);
    const std::span<const Field> fields = type.fields();
    GivenFields given;
    std::size_t index = 0;
    const bool read_all = document_.each_member(item, [&](KeyValue& member) {
      // Keys mostly come in the declared order, which spares unescaping and hashing them.
      if (index == fields.size() ||
          !member.key().unsafe_is_equal(std::string_view(fields[index].name))) {
        std::string_view key;
        if (!document_.key(member, key)) return false;
        const Field* field = find_by_any_name(type, key);
        if (field == nullptr) return unknown_member(type, key, member);
        index = field - fields.data();
      }
      if (!given.add(index)) return repeated_key(byname::quoted(fields[index].name));
      return read_field(fields[index++], member.value(), value);
    });
    return read_all && settle(type, given, value);
  }

  bool read_field(const Field& field, Item& item, void* owner) {
    return read(field.wire_type, item, field.in(owner)) || take_as_absent(field, item, owner);
  }

  /// After a read that failed, which leaves the value alone if it was given `null`.
  [[gnu::cold]] bool take_as_absent(const Field& field, Item& item, void* owner) {
    if (!Document::is_null(item) || holds_null(field.wire_type)) return path_.in_field(field.name);
    return detail::settle_absent(field, owner, path_);
  }

  bool settle(Type type, const GivenFields& given, void* value) {
    const std::span<const Field> fields = type.fields();
    if (given.count() == fields.size()) return true;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (detail::needs_settling(fields[i]) && !given.has(i) &&
          !detail::settle_absent(fields[i], value, path_)) {
        return false;
      }
    }
    return true;
  }

  [[gnu::noinline]] bool read_tuple(Type type, Item& item, void* value) {
    const std::span<const Field> parts = type.fields();
    return read_exactly(parts.size(), type, item, [&](Item& part, std::size_t i) {
      return read(parts[i].wire_type, part, parts[i].in(value));
    });
  }

  [[gnu::noinline]] bool read_list(Type type, Item& item, void* value) {
    const auto& list = type.access<ListAccess>();
    const ListAccess::Style style = list.style();
    const Type element = type.element();
    const std::size_t size = element.size();
    if (style == ListAccess::Style::array) {
      return read_exactly(list.size(value), type, item, [&](Item& part, std::size_t i) {
        return read(element, part, const_cast<void*>(list.at(value, i)));
      });
    }
    list.clear(value);
    // Go and Java write an empty list or map as null.
    if (Document::lead(item) != '[') return Document::is_null(item) || mismatch(type, item);
    if (style == ListAccess::Style::view) return read_span(type, item, value);
    const Footprints::Costs& costs = footprints_.of(type);
    return each_index(item, [&](Item& part, std::size_t i) {
      if (style == ListAccess::Style::vector) {
        return charge(costs.per_part) &&
               read(element, part, past(list.resize(value, i + 1), i * size));
      }
      const detail::Temporary next(element);
      if (!charge(costs.per_part) || !read(element, part, next.address()) ||
          !admit_key(type, costs.float_keys, value, next.address())) {
        return false;
      }
      list.insert(value, next.address());
      return true;
    });
  }

  bool read_span(Type type, Item& item, void* value) {
    const Type element = type.element();
    std::size_t count = 0;
    if (!document_.check(item.count_elements().get(count)) ||
        !charge(count * footprints_.of(type).per_part)) {
      return false;
    }
    void* first = decoding_.scratch.make(element, count);
    type.access<ListAccess>().point(value, first, count);
    return read_exactly(count, type, item, [&](Item& part, std::size_t i) {
      return read(element, part, past(first, i * element.size()));
    });
  }

  [[gnu::noinline]] bool read_map(Type type, Item& item, void* value) {
    const auto& map = type.access<MapAccess>();
    map.clear(value);
    if (Document::is_null(item)) return true;
    if (!has_text_keys(type)) return read_pairs(type, item, value);
    if (Document::lead(item) != '{') return mismatch(type, item);
    return document_.each_member(item, [&](KeyValue& member) {
      const detail::Temporary key(type.key());
      std::string_view text;
      if (!document_.key(member, text) || !read_text(type.key(), text, key.address())) return false;
      void* entry = add_entry(type, value, key.address(), [text] { return quoted(text); });
      // The key has moved into the map, so the path shows its text.
      return entry != nullptr &&
             (read(type.element(), member.value(), entry) || path_.in_text_key(text));
    });
  }

  bool read_pairs(Type type, Item& item, void* value) {
    if (Document::lead(item) != '[') return mismatch(type, item);
    return each_index(item, [&](Item& pair, std::size_t /*index*/) {
      const detail::Temporary key(type.key());
      void* entry = nullptr;
      return read_exactly(2, type, pair, [&](Item& part, std::size_t i) {
        if (i == 1) return read(type.element(), part, entry);
        if (!read(type.key(), part, key.address())) return false;
        entry = add_entry(type, value, key.address(), [] { return "of this pair"; });
        return entry != nullptr;
      });
    });
  }

  /// The new entry's value, or null.
  void* add_entry(Type type, void* value, void* key, auto show_key) {
    const Footprints::Costs& costs = footprints_.of(type);
    if (!charge(costs.per_part) || !admit_key(type, costs.float_keys, value, key)) return nullptr;
    const auto& map = type.access<MapAccess>();
    const std::size_t before = map.size(value);
    void* entry = map.insert(value, key);
    return map.size(value) > before || repeated_key(show_key()) ? entry : nullptr;
  }

  [[gnu::noinline]] bool read_optional(Type type, Item& item, void* value) {
    const auto& optional = type.access<OptionalAccess>();
    if (Document::is_null(item)) {
      optional.reset(value);
      return true;
    }
    const auto read_held = [&](Item& held, std::size_t /*index*/) {
      return charge(footprints_.of(type).per_part) &&
             read(type.element(), held, optional.emplace(value));
    };
    return wraps_value(type) ? read_exactly(1, type, item, read_held) : read_held(item, 0);
  }

  [[gnu::noinline]] bool read_variant(Type type, Item& item, void* value) {
    const bool is_object = Document::lead(item) == '{';
    const Glimpse glimpse = glimpse_of(item);
    if (glimpse.first_key && footprints_.of(type).has_distinct_tags &&
        type.find_field(*glimpse.first_key) != nullptr) {
      return read_tagged(type, item, value);
    }
    const Alternatives candidates = candidates_for(type, glimpse);
    if (candidates.empty()) return read_tagged(type, item, value);
    const bool may_be_tagged =
        is_object && (!glimpse.first_key || find_by_any_name(type, *glimpse.first_key) != nullptr);
    const bool is_scalar = !is_object && Document::lead(item) != '[';
    if (candidates.size() == 1 && !may_be_tagged && (is_scalar || decoding_.refuse_unknown)) {
      return read_alternative(type, *candidates[0], item, value);
    }
    if (const Field* plain = is_scalar ? sure_fit(candidates, glimpse.token) : nullptr) {
      return read_alternative(type, *plain, item, value);
    }
    Choice choice{type, {}, may_be_tagged, candidates};
    return document_.skip(item, choice.text) &&
           path_.adopt(decode_by_trial(choice, footprints_, value, decoding_, trials_));
  }

  bool read_alternative(Type type, const Field& alternative, Item& item, void* value) {
    return charge(footprints_.of(alternative.wire_type).initial) &&
           read(alternative.wire_type, item,
                type.access<VariantAccess>().emplace(value, &alternative - type.fields().data()));
  }

  bool read_tagged(Type type, Item& item, void* value) {
    if (Document::lead(item) != '{') return mismatch(type, item);
    const Field* chosen = nullptr;
    const bool read_all = document_.each_member(item, [&](KeyValue& member) {
      std::string_view key;
      if (!document_.key(member, key)) return false;
      if (chosen != nullptr) return path_.expected(expectation(type), "several keys");
      chosen = find_by_any_name(type, key);
      if (chosen == nullptr) return mismatch(type, key);
      return read_alternative(type, *chosen, member.value(), value) || path_.in_field(chosen->name);
    });
    return read_all && (chosen != nullptr || path_.expected(expectation(type), "{}"));
  }

  /// An array of a fixed length.
  bool read_exactly(std::size_t length, Type type, Item& item,
                    FunctionRef<bool(Item&, std::size_t)> visit) {
    if (Document::lead(item) != '[') return mismatch(type, item);
    std::size_t count = 0;
    const bool read_all = each_index(item, [&](Item& element, std::size_t index) {
      ++count;
      return index < length ? visit(element, index) : document_.skip(element);
    });
    return read_all && (count == length ||
                        path_.expected(fmt::format("an array of {} for {}", length, type.name()),
                                       fmt::format("an array of {}", count)));
  }

  const Footprints& footprints_;
  Trials& trials_;
  const bool is_on_trial_;
};

}  // namespace

Status decode(Type type, const Footprints& footprints, std::string_view input, void* value,
              Decoding& decoding) {
  const bool may_be_empty = type.data().is_overlay || type.kind() == Kind::none;
  if (may_be_empty && trimmed(input).empty()) input = "null";
  Trials trials;
  return JsonDecoder(footprints, input, decoding, trials, /*is_on_trial=*/false).run(type, value);
}

Status decode_on_trial(Type type, const Footprints& footprints, std::string_view text, void* value,
                       Decoding& decoding, Trials& trials) {
  return JsonDecoder(footprints, text, decoding, trials, /*is_on_trial=*/true).run(type, value);
}

}  // namespace byname::json
