#include "descriptors/message_writer.hpp"

#include <algorithm>
#include <byname/codec/names/member_names.hpp>
#include <byname/codec/protobuf/wire_shape.hpp>
#include <byname/reflection/names.hpp>
#include <map>

#include "descriptors/comments.hpp"

namespace byname::pb {
namespace {

using detail::InitialValues;
using FieldProto = gpb::FieldDescriptorProto;

/// A message being filled in.
struct Draft {
  gpb::DescriptorProto& proto;
  /// Absolute.
  std::string name;
  SourcePath path;
  /// Its fields, oneofs and nested types.
  Scope symbols{};
};

Field unnamed_field(std::string_view name, std::uint32_t number, Type type) {
  Field field;
  field.name = name;
  field.number = number;
  field.type = field.wire_type = type;
  return field;
}

class MessageWriter {
 public:
  MessageWriter(FileWriter& file, Draft top) : file_(file), top_(std::move(top)) {}

  void write(Type type) {
    if (!is_whole_message(type)) return add_lone_field(top_, result_name, type);
    const InitialValues initial(type.wire());
    declare_members(top_, type.wire());
    define_fields(top_, type.wire().fields(), &initial);
  }

 private:
  /// Names and numbers come first, so that no nested type takes a field's name.
  static void declare_field(Draft& message, const Field& field, const std::string& name) {
    FieldProto& proto = *message.proto.add_field();
    proto.set_name(message.symbols.claim(name));
    proto.set_json_name(field.name);
    proto.set_number(static_cast<std::int32_t>(field.number));
    proto.set_label(FieldProto::LABEL_OPTIONAL);
  }

  static void declare_members(Draft& message, Type owner) {
    const std::vector<std::string> names = member_names(owner);
    for (std::size_t i = 0; i < names.size(); ++i)
      declare_field(message, owner.fields()[i], names[i]);
  }

  void add_lone_field(Draft& message, std::string_view name, Type type) {
    const Field field = unnamed_field(name, 1, type);
    declare_field(message, field, field.name);
    define_fields(message, {&field, 1});
  }

  void define_fields(Draft& message, std::span<const Field> fields,
                     const InitialValues* initial = nullptr) {
    for (int i = 0; const Field& field : fields) {
      FieldProto& proto = *message.proto.mutable_field(i);
      if (&message == &top_) start_field(proto.name());
      if (initial != nullptr) {
        file_.comment(child_path(message.path, gpb::DescriptorProto::kFieldFieldNumber, i),
                      field_comment(field, initial->shown(field)));
      }
      ++i;
      const Type type = field.wire_type.wire();
      if (type.kind() == Kind::map) {
        set_map(message, proto, type);
        continue;
      }
      set_type(proto, needs_wrapper(type) ? type.element() : type);
      const bool is_plain = proto.type() == FieldProto::TYPE_MESSAGE ||
                            (initial != nullptr && omits_zero(field, initial->of(field)));
      if (type.kind() == Kind::list) {
        proto.set_label(FieldProto::LABEL_REPEATED);
      } else if (type.kind() == Kind::optional || !is_plain) {
        give_presence(message, proto);
      }
    }
  }

  void start_field(const std::string& name) {
    stem_ = pascal_case(name);
    nested_.clear();
  }

  static void give_presence(Draft& message, FieldProto& proto) {
    proto.set_proto3_optional(true);
    proto.set_oneof_index(message.proto.oneof_decl_size());
    message.proto.add_oneof_decl()->set_name(message.symbols.claim('_' + proto.name()));
  }

  /// For a value that fills exactly one record.
  void set_type(FieldProto& proto, Type type) {
    type = type.wire();
    const FieldType field_type = field_type_of(type);
    proto.set_type(static_cast<FieldProto::Type>(field_type));
    const Kind kind = type.kind();
    if (field_type == FieldType::enumeration || kind == Kind::structure ||
        kind == Kind::timestamp || kind == Kind::duration) {
      proto.set_type_name(file_.refer_to(type));
    } else if (field_type == FieldType::message) {
      proto.set_type_name(nested_message(type));
    }
  }

  void set_map(Draft& message, FieldProto& proto, Type map) {
    const bool is_map = is_map_key(map.key());
    // Protobuf dictates the name of a map's entry, and `member_names` has left it free.
    Draft entry = nest(message, is_map ? pascal_case(proto.name()) + "Entry" : nested_name("Pair"));
    proto.set_label(FieldProto::LABEL_REPEATED);
    proto.set_type(FieldProto::TYPE_MESSAGE);
    proto.set_type_name(entry.name);
    if (is_map) entry.proto.mutable_options()->set_map_entry(true);
    const std::array parts{unnamed_field("key", 1, map.key()),
                           unnamed_field("value", 2, map.element())};
    for (const Field& part : parts) declare_field(entry, part, part.name);
    for (int i = 0; const Field& part : parts) {
      FieldProto& field = *entry.proto.mutable_field(i++);
      set_type(field, part.type);
      if (!is_map && field.type() != FieldProto::TYPE_MESSAGE) give_presence(entry, field);
    }
  }

  /// Java and C++ allow no class within one of the same name.
  std::string nested_name(std::string_view ending) const {
    const std::string name = stem_ + pascal_case(ending);
    return name == top_.proto.name() ? name + '_' : name;
  }

  static Draft nest(Draft& parent, const std::string& wanted) {
    SourcePath path = child_path(parent.path, gpb::DescriptorProto::kNestedTypeFieldNumber,
                                 parent.proto.nested_type_size());
    gpb::DescriptorProto& proto = *parent.proto.add_nested_type();
    proto.set_name(parent.symbols.claim(wanted));
    return {proto, parent.name + '.' + proto.name(), std::move(path)};
  }

  /// Of void, a tuple, a variant, an array, or a wrapped list, map or optional.
  std::string nested_message(Type type) {
    if (const auto found = nested_.find(type.identity()); found != nested_.end())
      return found->second;
    Draft message = nest(top_, nested_name(kind_name(type.kind())));
    nested_[type.identity()] = message.name;
    if (type.kind() == Kind::variant) {
      add_alternatives(message, type);
    } else if (type.kind() == Kind::array) {
      add_array_parts(message, type);
    } else if (needs_wrapper(type)) {
      add_lone_field(message, "value", type);
    } else {
      declare_members(message, type);
      define_fields(message, type.fields());
    }
    return message.name;
  }

  void add_array_parts(Draft& message, Type array) {
    const auto add = [&](const std::string& name, FieldType type, const std::string& comment) {
      const int index = message.proto.field_size();
      declare_field(message, unnamed_field(name, index + 1, array), name);
      FieldProto& proto = *message.proto.mutable_field(index);
      proto.set_type(static_cast<FieldProto::Type>(type));
      if (type != FieldType::bytes) proto.set_label(FieldProto::LABEL_REPEATED);
      file_.comment(child_path(message.path, gpb::DescriptorProto::kFieldFieldNumber, index),
                    comment);
    };
    add("shape", FieldType::uint64, "The length of each axis of this " + array.name() + ".");
    add("data", array_data_type(array), array_data_comment(array));
  }

  void add_alternatives(Draft& message, Type variant) {
    declare_members(message, variant);
    // Generators give a oneof accessors as they do a field, whatever the case of its name.
    const bool is_taken = std::ranges::any_of(variant.fields(), [](const Field& alternative) {
      return detail::folded(alternative.name) == "value";
    });
    message.proto.add_oneof_decl()->set_name(
        message.symbols.claim(is_taken ? "chosen_value" : "value"));
    for (int i = 0; const Field& alternative : variant.fields()) {
      FieldProto& proto = *message.proto.mutable_field(i++);
      proto.set_oneof_index(0);
      set_type(proto, alternative.wire_type);
    }
  }

  FileWriter& file_;
  Draft top_;
  /// From the name of the top-level field being written, and the messages made for it.
  std::string stem_;
  std::map<const TypeData*, std::string> nested_;
};

}  // namespace

void write_message(FileWriter& file, Type type, const std::string& full_name,
                   gpb::DescriptorProto& message, const SourcePath& path) {
  MessageWriter(file, {message, '.' + full_name, path}).write(type);
}

}  // namespace byname::pb
