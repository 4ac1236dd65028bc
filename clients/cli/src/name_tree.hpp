#pragma once

#include <byname/schema/dispatcher.hpp>
#include <map>
#include <ranges>

namespace byname::cli {

/// `shop.v1` gives `shop` and `v1`. An empty name has no parts.
inline std::vector<std::string> name_parts(std::string_view dotted_name) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(dotted_name, '.')) {
    parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

/// A part of a dotted name: a method, a holder of further parts, or both. `Content` is what the
/// writer of a typed client keeps for it.
template <class Content>
struct NameNode : Content {
  std::string doc;
  std::map<std::string, NameNode> parts;

  /// Adds the nodes that are missing.
  NameNode& find(std::string_view dotted_name) {
    NameNode* node = this;
    for (const std::string& part : name_parts(dotted_name)) node = &node->parts[part];
    return *node;
  }
};

/// A server's names, arranged as a typed client reaches them.
template <class Content>
struct NameTree {
  using Node = NameNode<Content>;

  /// Adds the service, and gives `add_method` each method with the node that it belongs under.
  void add(const v1::ServiceInfo& service,
           FunctionRef<void(Node& owner, const v1::MethodInfo&)> add_method) {
    const auto node = [&](bool on_object) -> Node& {
      return on_object ? classes[service.name] : root.find(service.name);
    };
    node(service.of_objects).doc += service.doc;
    for (const v1::MethodInfo& method : service.methods) {
      add_method(node(method.takes_self), method);
    }
  }

  Node root;
  /// The methods that are called on an object, by service.
  std::map<std::string, Node> classes;
};

}  // namespace byname::cli
