#include "target.hpp"

namespace byname::detail::remote {

std::vector<std::string> parameter_names(const v1::MethodInfo& method) {
  std::vector<std::string> names;
  if (method.client_streaming) return names;
  for (const v1::FieldInfo& field : method.types[method.request_type].fields) {
    names.push_back(field.name);
  }
  return names;
}

Target::Target(v1::MethodInfo method, Usage usage, std::vector<std::string> positions, bool by_id)
    : usage_(std::move(usage)),
      positions_(std::move(positions)),
      by_id_(by_id),
      binding_(bind(std::move(method))) {}

std::shared_ptr<const UsageBinding> Target::binding() const {
  const std::lock_guard lock(mutex_);
  return binding_;
}

std::shared_ptr<const UsageBinding> Target::rebind(v1::MethodInfo method) {
  auto fresh = bind(std::move(method));
  const std::lock_guard lock(mutex_);
  return binding_ = std::move(fresh);
}

std::shared_ptr<const UsageBinding> Target::bind(v1::MethodInfo method) const {
  GrpcRoute route = route_to(method.name);
  route.id = by_id_ ? method.id : 0;
  route.format = usage_.in_json() ? Format::json : Format::protobuf;
  return std::make_shared<const UsageBinding>(std::move(method), usage_, positions_,
                                              std::move(route));
}

}  // namespace byname::detail::remote
