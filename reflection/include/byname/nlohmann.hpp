#pragma once

// Sends nlohmann::json and nlohmann::ordered_json as free-form JSON.

#include <byname/reflection/json_access.hpp>
#include <byname/reflection/type_of.hpp>
#include <nlohmann/json.hpp>

namespace byname::detail {

template <class Tree>
class NlohmannAccess final : public JsonAccess {
 public:
  Node get(const void* value) const override {
    const auto& tree = as<Tree>(value);
    switch (tree.type()) {
      case Is::null: return {};
      case Is::boolean: return tree.template get<bool>();
      case Is::number_integer: return tree.template get<std::int64_t>();
      case Is::number_unsigned: return unsigned_node(tree.template get<std::uint64_t>());
      case Is::number_float: return tree.template get<double>();
      case Is::string: return std::string_view(tree.template get_ref<const std::string&>());
      case Is::array: return Compound::array;
      case Is::object: return Compound::object;
      default: return Compound::binary;
    }
  }

  void set(void* value, const Node& node) const override {
    as<Tree>(value) = std::visit([](auto held) { return tree_of(held); }, node);
  }

  std::size_t size(const void* value) const override { return as<Tree>(value).size(); }

  bool for_each(const void* value,
                FunctionRef<bool(std::string_view, const void*)> visit) const override {
    const auto& tree = as<Tree>(value);
    for (auto part = tree.begin(); part != tree.end(); ++part) {
      if (!visit(tree.is_object() ? std::string_view(part.key()) : "", &*part)) return false;
    }
    return true;
  }

  void* append(void* array) const override { return &as<Tree>(array).emplace_back(); }

  void* insert(void* object, std::string_view key) const override {
    if constexpr (is_ordered) make_room(as<Tree>(object));
    const std::size_t before = size(object);
    Tree& member = as<Tree>(object)[std::string(key)];
    return size(object) > before ? &member : nullptr;
  }

  /// An ordered object is searched from its start.
  std::size_t collisions(const void* object, const void* /*key*/) const override {
    return is_ordered ? size(object) : 0;
  }

 private:
  using Is = nlohmann::json::value_t;
  static constexpr bool is_ordered = std::is_same_v<Tree, nlohmann::ordered_json>;

  /// An ordered object's keys are const, so growing by itself it would copy each member deeply.
  static void make_room(Tree& object) {
    auto& members = object.template get_ref<typename Tree::object_t&>();
    if (members.size() < members.capacity()) return;
    typename Tree::object_t larger;
    larger.reserve(2 * members.size() + 1);
    for (auto& [key, member] : members) larger.emplace_back(key, std::move(member));
    members.swap(larger);
  }

  static Tree tree_of(std::monostate /*null*/) { return Tree(); }
  static Tree tree_of(std::string_view text) { return Tree(std::string(text)); }
  /// As the library's own parser has it.
  static Tree tree_of(std::int64_t number) {
    return number < 0 ? Tree(number) : Tree(static_cast<std::uint64_t>(number));
  }
  static Tree tree_of(Compound compound) {
    return Tree(compound == Compound::array ? Is::array : Is::object);
  }
  static Tree tree_of(auto scalar) { return Tree(scalar); }
};

template <OneOf<nlohmann::json, nlohmann::ordered_json> Tree>
struct Adapter<Tree> {
  static void fill(TypeData& data) { set_access<NlohmannAccess<Tree>>(data, Kind::json); }
};

}  // namespace byname::detail
