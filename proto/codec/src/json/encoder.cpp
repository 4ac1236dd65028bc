#include <fmt/compile.h>

#include <byname/codec/base64.hpp>
#include <byname/codec/json/character.hpp>
#include <byname/codec/json/encoder.hpp>
#include <byname/codec/json/shapes.hpp>
#include <byname/codec/utf8.hpp>
#include <byname/reflection/array_access.hpp>
#include <byname/reflection/json_access.hpp>
#include <byname/reflection/names.hpp>
#include <charconv>
#include <cmath>

#include "json/decimal.hpp"
#include "json/escape.hpp"
#include "json/time_text.hpp"
#include "temporary.hpp"
#include "value_path.hpp"

namespace byname::json {
namespace {

constexpr std::size_t longest_number = 32;

/// Each part of an array or object is followed by a comma, and `close` takes back the last one.
class JsonEncoder {
 public:
  JsonEncoder(Output& output, Int64As int64)
      : output_(output), kept_size_(output.size()), int64_(int64) {}
  JsonEncoder(const JsonEncoder&) = delete;
  JsonEncoder& operator=(const JsonEncoder&) = delete;
  ~JsonEncoder() { output_.set_size(kept_size_); }

  Status run(Type type, const void* value) {
    if (!write(type, value)) return path_.status();
    kept_size_ = output_.size();
    return {};
  }

 private:
  bool write(Type type, const void* value) {
    if (output_.size() > max_output_bytes) return path_.too_long();
    switch (type.kind()) {
      case Kind::none: return put("null");
      case Kind::boolean: return detail::load<bool>(value) ? put("true") : put("false");
      case Kind::int8:
      case Kind::uint8: return write_byte(type, value);
      case Kind::int64: return write_int64(detail::load<std::int64_t>(value));
      case Kind::uint64: return write_int64(detail::load<std::uint64_t>(value));
      case Kind::float32: return write_float(detail::load<float>(value));
      case Kind::float64: return write_float(detail::load<double>(value));
      case Kind::string: return write_string(type.access<TextAccess>().view(value));
      case Kind::bytes:
        put("\"");
        write_base64(type.access<TextAccess>().view(value), output_);
        return put("\"");
      case Kind::enumeration: return write_enumeration(type, value);
      case Kind::structure: return write_struct(type, value);
      case Kind::tuple: return write_tuple(type, value);
      case Kind::list: return write_list(type, value);
      case Kind::map: return write_map(type, value);
      case Kind::optional: return write_optional(type, value);
      case Kind::variant: return write_variant(type, value);
      case Kind::array: return write_array(type, value);
      case Kind::json: return write_free_form(type.access<JsonAccess>(), value);
      case Kind::timestamp:
      case Kind::duration: return write_time(type, value);
      case Kind::converted: {
        const detail::Temporary wire(type.element());
        return path_.to_wire(type, value, wire.address()) && write(type.element(), wire.address());
      }
      default: return write_integer(load_integer(type.kind(), value));
    }
  }

  bool write_integer(auto number) {
    char* start = output_.reserve(longest_number);
    return end_at(std::to_chars(start, start + longest_number, number).ptr);
  }

  bool write_int64(auto number) {
    if (int64_ == Int64As::number) return write_integer(number);
    return put("\"") && write_integer(number) && put("\"");
  }

  bool write_byte(Type type, const void* value) {
    if (!is_character(type)) return write_integer(load_integer(type.kind(), value));
    write_character(value, output_);
    return true;
  }

  /// The fewest digits that read back as the same value.
  bool write_float(auto number) {
    if (std::isnan(number)) return put("\"NaN\"");
    if (std::isinf(number)) return put(number > 0 ? "\"Infinity\"" : "\"-Infinity\"");
    // Many parsers read "-0" as the integer 0.
    if (number == 0 && std::signbit(number)) return put("-0.0");
    return end_at(fmt::format_to(output_.reserve(longest_number), FMT_COMPILE("{}"), number));
  }

  bool write_string(std::string_view text) {
    if (!detail::is_utf8(text)) return path_.expected("UTF-8 text", quoted(text));
    write_quoted(text, output_);
    return true;
  }

  bool write_enumeration(Type type, const void* value) {
    const std::int64_t number = load_integer(type.element().kind(), value);
    if (!type.data().is_flags) {
      if (const Enumerator* found = find_enumerator(type, number)) return put_name(found->name);
    } else if (is_declared(type, number)) {
      return write_flags(type, number);
    }
    return path_.expected("a value of " + type.name(), std::to_string(number));
  }

  bool write_flags(Type type, std::int64_t bits) {
    if (!open('[')) return false;
    std::int64_t unnamed = bits;
    for (const Enumerator& flag : type.enumerators()) {
      if ((bits & flag.value) != flag.value || (unnamed & flag.value) == 0) continue;
      unnamed &= ~flag.value;
      put_name(flag.name, ',');
    }
    return close(']');
  }

  bool write_time(Type type, const void* value) {
    const std::optional<TimeParts> parts = load_time(type, value);
    if (!parts) return path_.fail("the " + type.name() + " is out of the range that can be sent");
    put("\"");
    json::write_time(type.kind(), *parts, output_);
    return put("\"");
  }

  bool write_struct(Type type, const void* value) {
    if (!open('{')) return false;
    for (const Field& field : type.fields()) {
      if (!write_member(field, field.in(value))) return false;
    }
    return close('}');
  }

  bool write_member(const Field& field, const void* value) {
    put_name(field.name, ':');
    return write(field.wire_type, value) ? put(",") : path_.in_field(field.name);
  }

  bool write_element(Type type, const void* value, std::size_t index) {
    return write(type, value) ? put(",") : path_.in_index(index);
  }

  bool write_tuple(Type type, const void* value) {
    if (!open('[')) return false;
    std::size_t index = 0;
    for (const Field& part : type.fields()) {
      if (!write_element(part.wire_type, part.in(value), index++)) return false;
    }
    return close(']');
  }

  bool write_list(Type type, const void* value) {
    std::size_t index = 0;
    const auto write_next = [&, element = type.element()](const void* next) {
      return write_element(element, next, index++);
    };
    return open('[') && type.access<ListAccess>().for_each(value, write_next) && close(']');
  }

  bool write_map(Type type, const void* value) {
    const bool is_object = has_text_keys(type);
    std::size_t index = 0;
    const auto write_next = [&](const void* key, const void* held) {
      ++index;
      const bool written = is_object ? write_key(type.key(), key) && write(type.element(), held)
                                     : open('[') && write(type.key(), key) && put(",") &&
                                           write(type.element(), held) && close(']');
      return written ? put(",") : path_.in_key(type.key(), key, index - 1);
    };
    return open(is_object ? '{' : '[') && type.access<MapAccess>().for_each(value, write_next) &&
           close(is_object ? '}' : ']');
  }

  bool write_key(Type type, const void* key) {
    const Kind kind = type.wire().kind();
    const bool is_int64 = kind == Kind::int64 || kind == Kind::uint64;
    const bool has_quotes = kind == Kind::string || kind == Kind::enumeration ||
                            is_character(type.wire()) || (is_int64 && int64_ == Int64As::string);
    if (has_quotes) return write(type, key) && put(":");
    return put("\"") && write(type, key) && put("\":");
  }

  bool write_optional(Type type, const void* value) {
    const void* held = type.access<OptionalAccess>().get(value);
    if (held == nullptr) return put("null");
    if (!wraps_value(type)) return write(type.element(), held);
    return open('[') && write(type.element(), held) && close(']');
  }

  bool write_variant(Type type, const void* value) {
    const auto& variant = type.access<VariantAccess>();
    const std::size_t index = variant.index(value);
    if (index >= type.fields().size()) return path_.fail("the variant has lost its value");
    return open('{') && write_member(type.fields()[index], variant.get(value)) && close('}');
  }

  [[gnu::noinline]] bool write_array(Type type, const void* value) {
    detail::ArrayRows rows(type, value);
    const char* next = rows.data();
    return write_axes(type.element(), rows.shape(), next);
  }

  bool write_axes(Type element, Lengths shape, const char*& next) {
    if (shape.empty()) return write(element, std::exchange(next, next + element.size()));
    if (output_.size() > max_output_bytes || shape[0] > max_output_bytes / 2) {
      return path_.too_long();
    }
    if (!open('[')) return false;
    for (std::size_t i = 0; i < shape[0]; ++i) {
      if (!write_axes(element, shape.subspan(1), next)) return false;
      put(",");
    }
    return close(']');
  }

  [[gnu::noinline]] bool write_free_form(const JsonAccess& access, const void* value) {
    if (output_.size() > max_output_bytes) return path_.too_long();
    const JsonAccess::Node node = access.get(value);
    const auto* compound = std::get_if<JsonAccess::Compound>(&node);
    if (compound == nullptr) return write_free_scalar(node);
    if (*compound == JsonAccess::Compound::binary) return path_.fail("JSON has no binary values");
    const bool is_object = *compound == JsonAccess::Compound::object;
    std::size_t index = 0;
    const auto write_next = [&](std::string_view key, const void* part) {
      if (is_object && !(write_string(key) && put(":"))) return false;
      if (!write_free_form(access, part)) {
        return is_object ? path_.in_text_key(key) : path_.in_index(index);
      }
      ++index;
      return put(",");
    };
    return open(is_object ? '{' : '[') && access.for_each(value, write_next) &&
           close(is_object ? '}' : ']');
  }

  /// With no type to say what a value is, a number is never a string, and a float shows that it is.
  bool write_free_scalar(const JsonAccess::Node& node) {
    if (const auto* text = std::get_if<std::string_view>(&node)) return write_string(*text);
    if (const auto* number = std::get_if<std::int64_t>(&node)) return write_integer(*number);
    if (const auto* number = std::get_if<std::uint64_t>(&node)) return write_integer(*number);
    if (const auto* truth = std::get_if<bool>(&node)) return put(*truth ? "true" : "false");
    const auto* real = std::get_if<double>(&node);
    if (real == nullptr) return put("null");
    if (!std::isfinite(*real)) return path_.fail("JSON has no NaN and no infinity");
    const std::size_t start = output_.size();
    return write_float(*real) &&
           (!is_written_as_integer(output_.view().substr(start)) || put(".0"));
  }

  bool open(char bracket) {
    output_.push_back(bracket);
    return ++depth_ <= max_nesting || path_.too_deep();
  }

  bool close(char bracket) {
    if (output_.view().back() == ',') output_.set_size(output_.size() - 1);
    output_.push_back(bracket);
    --depth_;
    return true;
  }

  /// Names are identifiers, which need no escapes.
  bool put_name(std::string_view name, std::optional<char> then = {}) {
    char* end = output_.reserve(name.size() + 3);
    *end++ = '"';
    end += name.copy(end, name.size());
    *end++ = '"';
    if (then) *end++ = *then;
    return end_at(end);
  }

  bool put(std::string_view text) {
    output_.append(text);
    return true;
  }

  bool end_at(const char* end) {
    output_.set_size(end - output_.data());
    return true;
  }

  Output& output_;
  /// Moves only once the whole message is written, so also a hook that throws leaves nothing.
  std::size_t kept_size_;
  detail::ValuePath path_{Code::internal};
  int depth_ = 0;
  Int64As int64_;
};

}  // namespace

Status encode(Type type, const void* value, Output& output, Int64As int64) {
  return JsonEncoder(output, int64).run(type, value);
}

}  // namespace byname::json
