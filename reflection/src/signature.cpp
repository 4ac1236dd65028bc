#include <algorithm>
#include <byname/reflection/signature.hpp>
#include <map>

namespace byname {
namespace {

class CanonicalWriter {
 public:
  std::string text;

  void write(Type type) {
    type = type.wire();
    if (type.data().object_class != nullptr) {
      text += "object(" + type.name() + ')';
      return;
    }
    if (const CallbackType* callback = type.data().callback) {
      text += "callback(" + canonical_text(callback->arguments) + ',' +
              canonical_text(callback->result) + ')';
      return;
    }
    if (type.kind() == Kind::structure) {
      // A struct is spelled once; later uses, recursive ones too, give its place in the text.
      const auto [entry, is_new] = structs_.try_emplace(type.identity(), structs_.size() + 1);
      if (!is_new) {
        text += '#' + std::to_string(entry->second);
        return;
      }
    }
    // A conversion can lead back to a type with no struct between: give how many levels up it is.
    const auto repeat = std::find_if(open_.rbegin(), open_.rend(), [type](Type outer) {
      return outer == type || outer.kind() == Kind::structure;
    });
    if (repeat != open_.rend() && *repeat == type) {
      text += '^' + std::to_string(repeat - open_.rbegin() + 1);
      return;
    }
    open_.push_back(type);
    text += type.data().is_flags ? "flags" : kind_name(type.kind());
    switch (type.kind()) {
      case Kind::enumeration: write_enumerators(type); break;
      case Kind::structure:
      case Kind::tuple:
      case Kind::variant: write_fields(type); break;
      case Kind::array:
      case Kind::list:
      case Kind::map:
      case Kind::optional: write_contents(type); break;
      default: break;
    }
    open_.pop_back();
  }

 private:
  void write_enumerators(Type type) {
    text += '(';
    for (const Enumerator& value : type.enumerators()) {
      if (text.back() != '(') text += ',';
      text += value.name + '=' + std::to_string(value.value);
    }
    text += ')';
  }

  void write_fields(Type type) {
    text += '(';
    for (const Field& field : type.fields()) {
      if (text.back() != '(') text += ',';
      if (type.kind() == Kind::structure) {
        text += field.name + '=' + std::to_string(field.number) + ':';
      }
      write(field.wire_type);
    }
    text += ')';
  }

  void write_contents(Type type) {
    text += '(';
    if (type.key()) {
      write(type.key());
      text += ',';
    }
    write(type.element());
    for (const std::int64_t length : type.data().shape) text += ',' + std::to_string(length);
    if (type.length() > 0) text += ',' + std::to_string(type.length());
    text += ')';
  }

  std::map<const TypeData*, std::size_t> structs_;
  std::vector<Type> open_;
};

}  // namespace

std::string canonical_text(Type type) {
  CanonicalWriter writer;
  writer.write(type);
  return writer.text;
}

std::string canonical_text(const Signature& signature) {
  return signature.full_name() + (signature.client_streams ? " stream " : " ") +
         canonical_text(signature.request) + (signature.server_streams ? " stream " : " ") +
         canonical_text(signature.reply) +
         // A client that missed such a change would release a maker that its results still need.
         (signature.takes_self && signature.independent ? " independent" : "");
}

std::uint64_t handle_id(const Signature& signature) {
  return detail::hash_id_text(canonical_text(signature));
}

std::uint64_t detail::hash_id_text(std::string_view text, std::uint64_t before) {
  std::uint64_t hash = before;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 1099511628211U;
  return hash;
}

}  // namespace byname
