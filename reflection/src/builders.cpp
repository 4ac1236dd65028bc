#include <algorithm>
#include <byname/reflection/builders.hpp>
#include <byname/reflection/method.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/runtime_types.hpp>

namespace byname {

Field FieldOptions::make_field(Type type) const {
  Field field;
  field.name = name;
  field.type = type;
  field.wire_type = binary ? as_binary(type) : type;
  field.doc = doc;
  field.former_names = former_names;
  field.number = pinned ? number : number_from_name(former_names.empty() ? name : former_names[0]);
  field.implicit_presence = field.number < first_hashed_number;
  return field;
}

std::string FieldOptions::mistake_in(const Field& field) const {
  if (!binary || field.wire_type != field.type || field.type.kind() == Kind::bytes) return {};
  return quoted(name) + " is marked bytes() but holds no string";
}

Member::Member(std::string name, Type type, std::size_t offset, bool read_only)
    : type_(type), offset_(offset), read_only_(read_only) {
  options.name = std::move(name);
}

Member& Member::tag(std::string key, std::string value) {
  tags_.emplace_back(std::move(key), std::move(value));
  return *this;
}

StructBuilder::StructBuilder(TypeData& data) : data_(data) { data_.kind = Kind::structure; }

StructBuilder::~StructBuilder() = default;

void StructBuilder::methods(const ClassInfo& methods) {
  data_.methods = std::make_shared<const std::vector<Method>>(methods.methods());
}

Member& StructBuilder::field(std::string_view name) {
  for (const auto& member : members_) {
    if (member->options.name == name) return *member;
  }
  throw std::invalid_argument("its description amends " + quoted(name) + ", which is no member");
}

Member& StructBuilder::add(std::string name, Type type, std::size_t offset, bool read_only) {
  // Describing a member again renames it.
  for (const auto& member : members_) {
    if (member->offset_ == offset && member->type_ == type) {
      member->options.name = std::move(name);
      return *member;
    }
  }
  return *members_.emplace_back(std::make_unique<Member>(std::move(name), type, offset, read_only));
}

void StructBuilder::add_subtype(const Subtype& subtype) {
  if (std::ranges::count(data_.subtypes, subtype.type, &Subtype::type) == 0) {
    data_.subtypes.push_back(subtype);
  }
}

void StructBuilder::finish() {
  for (const auto& member : members_) {
    Field& field = data_.fields.emplace_back(member->options.make_field(member->type_));
    field.offset = member->offset_;
    field.read_only = member->read_only_;
    field.is_member = true;
    field.tags = member->tags_;
    if (const std::string mistake = member->options.mistake_in(field); !mistake.empty()) {
      data_.mistake = "member " + mistake;
    }
  }
  if (lists_members_ && members_.empty()) {
    data_.mistake = "none of its described members is public, so nothing of it would travel";
  }
  data_.index_fields();
}

}  // namespace byname
