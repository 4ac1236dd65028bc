#pragma once

// Sends Boost.JSON's value, object and array as free-form JSON. Link Boost::json too.

#include <boost/json/value.hpp>
#include <byname/reflection/json_access.hpp>
#include <byname/reflection/type_of.hpp>
#include <stdexcept>

namespace byname::detail {

class BoostJsonAccess final : public JsonAccess {
 public:
  Node get(const void* value) const override {
    const auto& tree = as<Tree>(value);
    switch (tree.kind()) {
      case boost::json::kind::bool_: return tree.get_bool();
      case boost::json::kind::int64: return tree.get_int64();
      case boost::json::kind::uint64: return unsigned_node(tree.get_uint64());
      case boost::json::kind::double_: return tree.get_double();
      case boost::json::kind::string: return std::string_view(tree.get_string());
      case boost::json::kind::array: return Compound::array;
      case boost::json::kind::object: return Compound::object;
      default: return {};
    }
  }

  void set(void* value, const Node& node) const override {
    std::visit([value](auto held) { assign(as<Tree>(value), held); }, node);
  }

  std::size_t size(const void* value) const override {
    const auto& tree = as<Tree>(value);
    return tree.is_object() ? tree.get_object().size() : tree.get_array().size();
  }

  bool for_each(const void* value,
                FunctionRef<bool(std::string_view, const void*)> visit) const override {
    if (const boost::json::object* members = as<Tree>(value).if_object()) {
      for (const auto& member : *members) {
        if (!visit(member.key(), &member.value())) return false;
      }
      return true;
    }
    for (const Tree& element : as<Tree>(value).get_array()) {
      if (!visit({}, &element)) return false;
    }
    return true;
  }

  void* append(void* array) const override {
    return &as<Tree>(array).get_array().emplace_back(nullptr);
  }

  void* insert(void* object, std::string_view key) const override {
    const auto [member, is_new] = as<Tree>(object).get_object().emplace(key, nullptr);
    return is_new ? &member->value() : nullptr;
  }

 private:
  using Tree = boost::json::value;

  static void assign(Tree& tree, std::monostate /*null*/) { tree.emplace_null(); }
  static void assign(Tree& tree, std::string_view text) { tree.emplace_string().assign(text); }
  static void assign(Tree& tree, Compound compound) {
    if (compound == Compound::array) {
      tree.emplace_array();
    } else {
      tree.emplace_object();
    }
  }
  static void assign(Tree& tree, auto scalar) { tree = scalar; }
};

template <>
struct Adapter<boost::json::value> {
  static void fill(TypeData& data) { set_access<BoostJsonAccess>(data, Kind::json); }
};

template <OneOf<boost::json::object, boost::json::array> Part>
struct BuiltinConvert<Part> {
  static boost::json::value to_wire(const Part& part) { return part; }
  static Part from_wire(boost::json::value tree) {
    if constexpr (std::is_same_v<Part, boost::json::object>) {
      if (!tree.is_object()) throw std::invalid_argument("expected a JSON object");
      return std::move(tree.get_object());
    } else {
      if (!tree.is_array()) throw std::invalid_argument("expected a JSON array");
      return std::move(tree.get_array());
    }
  }
};

}  // namespace byname::detail
