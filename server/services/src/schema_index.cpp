#include <byname/codec/codec.hpp>
#include <byname/dispatch/detail/roles.hpp>
#include <byname/memory/pool.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/type_of.hpp>
#include <byname/schema/descriptors.hpp>
#include <byname/services/schema_index.hpp>

namespace byname {
namespace {

/// The parts of a FileDescriptorProto that give its messages' names.
struct MessageOutline {
  std::string name;
};
struct FileOutline {
  std::string package;
  std::vector<MessageOutline> messages;
};

}  // namespace

template <>
struct Describe<MessageOutline> {
  static void describe(Struct<MessageOutline>& message) {
    message.field("name", &MessageOutline::name).number(1);
  }
};

template <>
struct Describe<FileOutline> {
  static void describe(Struct<FileOutline>& file) {
    file.field("package", &FileOutline::package).number(2);
    file.field("message_type", &FileOutline::messages).number(4);
  }
};

namespace detail {
namespace {

std::string clash_key(std::string_view name) {
  constexpr std::size_t longest = 256;
  std::string key;
  for (const char c : name) {
    if (key.size() == longest) break;
    if (c != '.' && c != '/' && c != '_') key += lower(c);
  }
  return key;
}

/// The files of the named types that `type` holds, as they are when nothing else wants their names.
std::vector<std::string> files_of_named_types(Type type) {
  const Signature carrier{"TypeCarrier_", "carry", {}, type, type};
  const ServiceSchema service{carrier.service, {}, {&carrier}};
  std::vector<std::string> files = Descriptors({&service, 1}).files_for_symbol(service.name);
  files.erase(files.begin());
  return files;
}

FileOutline outline_of(std::string_view file) {
  Scratch scratch(pooled_memory());
  Decoding decoding{scratch, false};
  FileOutline outline;
  protobuf_codec(type_of<FileOutline>())->decode(file, &outline, decoding).check();
  return outline;
}

}  // namespace

/// Gathers one service for each thing that could clash with some names.
struct SchemaIndex::Search {
  const std::set<Claim>& claims;
  const Caller* caller;
  std::set<std::string> tried_keys;
  std::set<std::string> services;

  /// What wants this name, the start of it, or one of the numbered names that a loser gets.
  void add_rivals_of(const std::string& key) {
    for (std::size_t size = 0; size <= key.size(); ++size) add_claimants(key.substr(0, size));
    for (int number = 2; number < 10; ++number) add_claimants(key + std::to_string(number));
  }

  void add_claimants(const std::string& key) {
    if (!tried_keys.insert(key).second) return;
    // By thing. Between types that look the same, the first service by name settles which is which.
    std::map<std::size_t, std::string> first;
    for (auto claim = claims.lower_bound({key, 0, {}, {}});
         claim != claims.end() && claim->key == key;
         claim = claims.lower_bound({key, claim->thing, claim->roles, "~"})) {
      if (!holds_roles(caller, claim->roles)) continue;
      std::string& service = first.try_emplace(claim->thing, claim->service).first->second;
      service = std::min(service, claim->service);
    }
    for (const auto& [thing, service] : first) services.insert(service);
  }
};

std::vector<std::shared_ptr<const Service>> SchemaIndex::services_for(std::string_view name,
                                                                      const Caller* caller) {
  const std::lock_guard lock(mutex_);
  catch_up();
  Search search{claims_, caller, {}, {}};
  search.add_rivals_of(clash_key(name));
  for (const std::string& candidate : std::set(search.services)) {
    for (const auto& claim : services_.at(candidate).claims) search.add_rivals_of(claim->key);
    const auto service = find(candidate);
    if (!service) continue;
    for (const auto& binding : service->bindings()) {
      for (const char* message : {"Request", "Response"}) {
        search.add_rivals_of(clash_key(binding->name + message));
      }
    }
  }
  std::vector<std::shared_ptr<const Service>> found;
  for (const std::string& each : search.services) {
    if (auto service = find(each)) found.push_back(std::move(service));
  }
  return found;
}

std::shared_ptr<const Service> SchemaIndex::find(std::string_view service) const {
  const auto own = own_.find_service(service);
  return own ? own : built_ins_.find_service(service);
}

void SchemaIndex::catch_up() {
  const std::uint64_t now = own_.generation();
  auto changed = generation_ ? own_.changes_since(*generation_) : std::nullopt;
  if (!changed) {
    changed.emplace();
    for (const auto& [name, indexed] : services_) changed->push_back(name);
    for (const Catalog* catalog : {&own_, &built_ins_}) {
      for (const auto& service : catalog->services()) changed->push_back(service->name());
    }
  }
  for (const std::string& name : *changed) update(name);
  generation_ = now;
}

void SchemaIndex::update(const std::string& name) {
  const std::shared_ptr<const Service> service = find(name);
  if (const auto old = services_.find(name); old != services_.end()) {
    if (service && old->second.service.lock() == service) return;
    for (const auto& claim : old->second.claims) claims_.erase(claim);
    services_.erase(old);
  }
  if (!service) return;

  Indexed& indexed = services_[name];
  indexed.service = service;
  const auto add = [&](Claim claim, const std::vector<std::string>& roles) {
    claim.roles = roles;
    claim.service = name;
    const auto [place, is_new] = claims_.insert(std::move(claim));
    if (is_new) indexed.claims.push_back(place);
  };
  const std::vector<std::string>* last_roles = nullptr;
  for (const auto& binding : service->bindings()) {
    const std::vector<std::string>& roles = binding->method.roles;
    for (Claim& claim : type_claims(binding->signature)) add(std::move(claim), roles);
    if (last_roles != nullptr && *last_roles == roles) continue;
    last_roles = &roles;
    // Its name, and each package around it.
    for (std::size_t end = name.size(); end != std::string::npos; end = name.rfind('.', end - 1)) {
      const std::string_view scope(name.data(), end);
      add({clash_key(scope), std::hash<std::string_view>()(scope), {}, {}}, roles);
    }
  }
}

std::vector<SchemaIndex::Claim> SchemaIndex::type_claims(const Signature& signature) {
  // A method's own structs end with it, so only the types of their fields are remembered.
  std::vector<Type> lasting;
  for (const Type type : {signature.request, signature.reply}) {
    if (!type.data().is_overlay) {
      lasting.push_back(type);
      continue;
    }
    for (const Field& field : type.fields()) lasting.push_back(field.wire_type);
  }
  std::vector<Claim> all;
  for (const Type type : lasting) {
    const auto [known, is_new] = claims_of_types_.try_emplace(&type.data());
    std::vector<Claim>& claims = known->second;
    for (const std::string& file :
         is_new ? files_of_named_types(type) : std::vector<std::string>()) {
      const FileOutline outline = outline_of(file);
      for (const MessageOutline& message : outline.messages) {
        claims.push_back(
            {clash_key(outline.package + message.name), std::hash<std::string>()(file), {}, {}});
      }
    }
    all.insert(all.end(), claims.begin(), claims.end());
  }
  return all;
}

}  // namespace detail
}  // namespace byname
