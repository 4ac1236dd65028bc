#include "directory.hpp"

namespace byname::detail {
namespace {

void add_visible(Visible& visible, std::shared_ptr<const Service> service, const Caller* caller) {
  ServiceSchema schema{service->name(), service->doc(), {}};
  for (const auto& binding : service->bindings()) {
    if (binding->allows(caller)) schema.methods.push_back(&binding->signature);
  }
  if (schema.methods.empty()) return;
  visible.services.push_back(std::move(schema));
  visible.owners.push_back(std::move(service));
}

}  // namespace

bool Directory::shows(std::string_view name, const Caller* caller) const {
  auto service = own_.find_service(name);
  if (!service) service = built_ins_.find_service(name);
  return service && std::ranges::any_of(service->bindings(), [caller](const auto& binding) {
           return binding->allows(caller);
         });
}

Visible Directory::visible_to(const Caller* caller, std::string_view prefix) const {
  Visible visible;
  for (auto& service : own_.services(prefix)) add_visible(visible, std::move(service), caller);
  visible.first_built_in = visible.services.size();
  for (auto& service : built_ins_.services(prefix)) {
    if (!own_.find_service(service->name())) add_visible(visible, std::move(service), caller);
  }
  return visible;
}

Descriptors Directory::descriptors_for(std::string_view name, const Caller* caller) const {
  Visible visible;
  for (auto& service : index_.services_for(name, caller)) {
    add_visible(visible, std::move(service), caller);
  }
  return Descriptors(visible.services);
}

}  // namespace byname::detail
