#include "json/free_form.hpp"

#include <byname/reflection/json_access.hpp>
#include <byname/reflection/names.hpp>

#include "json/decimal.hpp"
#include "json/reader.hpp"

namespace byname::json {
namespace {

/// About what the libraries allocate: for an array, an object or a string, and for a member.
constexpr std::size_t compound_heap = 64;
constexpr std::size_t member_heap = 96;

template <class Number>
bool store_as(const Decimal& number, Kind kind, JsonAccess::Node& node) {
  return number.store(kind, &node.emplace<Number>());
}

class FreeFormText : Reader {
 public:
  FreeFormText(std::string_view text, Decoding& decoding) : Reader(text, decoding) {}

  Status run(Type type, void* value) {
    const auto read_root = [&](Item& item) { return read_free_form(type, item, value); };
    return document_.read(read_root) ? Status() : path_.status();
  }
};

}  // namespace

bool Reader::read_free_form(Type type, Item& item, void* value) {
  const auto& access = type.access<JsonAccess>();
  switch (Document::lead(item)) {
    case '[':
      access.set(value, JsonAccess::Compound::array);
      return charge(compound_heap) && each_index(item, [&](Item& element, std::size_t /*index*/) {
               return charge(type.size()) && read_free_form(type, element, access.append(value));
             });
    case '{':
      access.set(value, JsonAccess::Compound::object);
      return charge(compound_heap) && document_.each_member(item, [&](KeyValue& member) {
        std::string_view key;
        if (!document_.key(member, key) || !charge(member_heap + key.size()) ||
            !admit_key(type, {}, value, &key)) {
          return false;
        }
        void* held = access.insert(value, key);
        if (held == nullptr) return repeated_key(quoted(key));
        return read_free_form(type, member.value(), held) || path_.in_text_key(key);
      });
    case '"': {
      std::string_view text;
      if (!document_.string(item, text) || !charge(compound_heap + text.size())) return false;
      access.set(value, text);
      return true;
    }
    default: break;
  }

  const std::string_view word = Document::token(item);
  JsonAccess::Node node;
  if (const std::optional<Decimal> number = Decimal::parse(word)) {
    if (!is_written_as_integer(word)) {
      if (!store_as<double>(*number, Kind::float64, node)) return mismatch("double", item);
    } else if (!store_as<std::int64_t>(*number, Kind::int64, node) &&
               !store_as<std::uint64_t>(*number, Kind::uint64, node)) {
      return mismatch("an integer of at most 64 bits", item);
    }
  } else if (!document_.check_word(word)) {
    return false;
  } else if (word != "null") {
    node = word == "true";
  }
  access.set(value, node);
  return true;
}

Status decode_free_form(Type type, std::string_view text, void* value, Decoding& decoding) {
  return FreeFormText(text.empty() ? "null" : text, decoding).run(type, value);
}

}  // namespace byname::json
