#include "protobuf_json/spellings.hpp"

#include <byname/codec/names/member_names.hpp>

namespace byname::pb {

Spellings::Spellings(const Plan& plan) {
  for (const auto& node : plan.nodes()) {
    const Type type = node->type;
    if (names_.contains(&type.data())) continue;
    names_[&type.data()] = member_names(type);
  }
}

}  // namespace byname::pb
