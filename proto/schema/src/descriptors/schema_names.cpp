#include "descriptors/schema_names.hpp"

#include <algorithm>
#include <byname/codec/names/keywords.hpp>
#include <byname/codec/names/member_names.hpp>
#include <byname/reflection/names.hpp>

#include "descriptors/type_groups.hpp"

namespace byname::pb {
namespace {

/// Keeps a template instance's name short enough for a file's.
constexpr std::size_t longest_derived_name = 100;

/// `Page<shop::Item>` gives `Page_shop_Item`.
std::string as_identifier(std::string_view text) {
  std::string name;
  bool after_gap = false;
  for (const char c : text) {
    const bool fits = is_identifier(std::string{'_', c});
    if (fits && after_gap && !name.empty()) name += '_';
    if (fits) name += c;
    after_gap = !fits;
  }
  if (name.size() > longest_derived_name) {
    name = name.substr(0, longest_derived_name) + '_' + std::to_string(number_from_name(text));
  }
  return is_identifier(name) ? name : "Type" + name;
}

/// Leading namespaces are the package. A capital is taken to start a class, not a namespace.
std::string natural_name(Type type) {
  const std::string& chosen = type.data().wire_name;
  if (chosen.find('.') != std::string::npos) return chosen;
  std::string package;
  std::string_view rest = type.name();
  for (auto end = rest.find("::"); end != std::string_view::npos; end = rest.find("::")) {
    if (!is_identifier(rest.substr(0, end)) || (rest[0] >= 'A' && rest[0] <= 'Z')) break;
    package = qualified(package, rest.substr(0, end));
    rest.remove_prefix(end + 2);
  }
  if (!chosen.empty()) return qualified(package, chosen);
  return is_dotted_name(type.name()) ? type.name() : qualified(package, as_identifier(rest));
}

std::string wanted_name(Type type) {
  const std::string name = natural_name(type);
  return suits_message(last_part_of(name), type) ? name : name + "_2";
}

/// Python's stubs import a file by its folders' names, so none may be a keyword.
std::string file_for(std::string_view full_name) {
  std::string file;
  for (auto dot = full_name.find('.'); dot != std::string_view::npos; dot = full_name.find('.')) {
    const std::string_view folder = full_name.substr(0, dot);
    file.append(folder).append(is_keyword(Language::python, folder) ? "_/" : "/");
    full_name.remove_prefix(dot + 1);
  }
  return file.append(full_name);
}

/// Orders types by their right to a name.
struct Claimant {
  Type type;
  std::string wanted;
  /// Settles between types that look the same.
  std::size_t arrival;

  bool operator<(const Claimant& other) const {
    const auto rank = [](const Claimant& claimant) {
      return std::tuple<bool, const std::string&, const std::string&>(
          claimant.type.data().wire_name.empty(), claimant.wanted, claimant.type.name());
    };
    if (rank(*this) != rank(other)) return rank(*this) < rank(other);
    return std::pair(canonical_text(type), arrival) <
           std::pair(canonical_text(other.type), other.arrival);
  }
};

std::vector<std::vector<Claimant>> claimants(std::span<const ServiceSchema> services) {
  std::vector<Type> roots;
  for (const ServiceSchema& service : services) {
    for (const Signature* method : service.methods) {
      roots.insert(roots.end(), {method->request, method->reply});
    }
  }
  std::vector<std::vector<Claimant>> groups;
  std::size_t arrivals = 0;
  for (const std::vector<Type>& types : group_named_types(roots)) {
    std::vector<Claimant>& group = groups.emplace_back();
    for (const Type type : types) group.push_back({type, wanted_name(type), arrivals++});
    std::sort(group.begin(), group.end());
  }
  std::sort(groups.begin(), groups.end(),
            [](const auto& a, const auto& b) { return a.front() < b.front(); });
  return groups;
}

}  // namespace

SchemaNames::SchemaNames(std::span<const ServiceSchema> services) {
  const auto well_known = [this](const std::string& name, const std::string& file) {
    return Declaration{symbols_.claim(open_package(name)), files_.claim(file)};
  };
  for (const ServiceSchema& service : services) services_[service.name] = declare(service.name);
  // Go's and Java's stubs declare these beside each service.
  for (const auto& [name, service] : services_) {
    for (const char* ending : {"Client", "Server", "Grpc"})
      symbols_.reserve(service.full_name + ending);
  }
  timestamp_ = well_known("google.protobuf.Timestamp", "google/protobuf/timestamp");
  duration_ = well_known("google.protobuf.Duration", "google/protobuf/duration");

  for (const std::vector<Claimant>& group : claimants(services)) {
    const Declaration first = declare(group.front().wanted);
    std::vector<Type>& types = groups_.emplace_back(1, group.front().type);
    types_[types.front().identity()] = first;
    // A file has one package, so the rest of a group move into the first's.
    for (const auto& [type, wanted, arrival] : std::span(group).subspan(1)) {
      types.push_back(type);
      types_[type.identity()] = {
          claim(qualified(package_of(first.full_name), last_part_of(wanted))), first.file};
    }
  }
}

const Declaration& SchemaNames::of(Type type) const {
  if (type.kind() == Kind::timestamp) return timestamp_;
  return type.kind() == Kind::duration ? duration_ : types_.at(type.identity());
}

std::string SchemaNames::open_package(std::string full_name) {
  for (auto dot = full_name.find('.'); dot != std::string::npos;
       dot = full_name.find('.', dot + 1)) {
    std::string package = full_name.substr(0, dot);
    if (packages_.contains(package)) continue;
    if (symbols_.has(package)) {
      std::replace(full_name.begin() + static_cast<std::ptrdiff_t>(dot), full_name.end(), '.', '_');
    } else {
      packages_.insert(symbols_.claim(package));
    }
  }
  return full_name;
}

Declaration SchemaNames::declare(const std::string& full_name) {
  const std::string claimed = claim(open_package(full_name));
  return {claimed, files_.claim(file_for(claimed))};
}

}  // namespace byname::pb
