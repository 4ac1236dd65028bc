#include <byname/codec/json/members.hpp>

#include "json/document.hpp"

namespace byname::json {

Status find_members(std::string_view object, std::span<WantedMember> wanted, Scratch& scratch) {
  if (object.empty()) return {};
  detail::ValuePath path(Code::invalid_argument);
  Document document(object, path);
  const auto take = [&](WantedMember& member, Item& item) {
    using Form = WantedMember::Form;
    if (member.value) return path.fail("it is given twice");
    if (Document::is_null(item)) return true;
    const char lead = Document::lead(item);
    if (member.form == Form::string && lead != '"') return path.fail("expected a string");
    if (member.form == Form::object && lead != '{') return path.fail("expected an object");
    std::string_view& text = member.value.emplace();
    if (member.form != Form::string) return document.skip(item, text);
    if (!document.string(item, text)) return false;
    text = document.lasting(text, scratch);
    return true;
  };
  const bool read_all = document.read([&](Item& root) {
    if (Document::lead(root) != '{') return path.fail("expected an object");
    return document.each_member(root, [&](KeyValue& given) {
      std::string_view key;
      if (!document.key(given, key)) return false;
      const auto member = std::ranges::find(wanted, key, &WantedMember::key);
      if (member == wanted.end()) return document.skip(given.value());
      return take(*member, given.value()) || path.in_field(member->key);
    });
  });
  return read_all ? Status() : path.status();
}

}  // namespace byname::json
