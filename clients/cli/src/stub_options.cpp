#include "stub_options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <byname/codec/names/keywords.hpp>
#include <byname/reflection/names.hpp>
#include <filesystem>
#include <map>
#include <set>

#include "name_tree.hpp"

namespace byname::cli {
namespace {

using google::protobuf::FileDescriptorProto;
using PackageImports = std::map<std::string, std::set<std::string>>;

/// Folders and packages that mean something to Go, then variables in its stubs that would hide a
/// package.
constexpr std::string_view go_taken =
    "init internal main testdata vendor "
    "c cc ctx dec err handler i in info interceptor m ok opts out req s srv stream v x";

/// Variables in Java's stubs that would hide a package, and the package that only Java may use.
constexpr std::string_view java_taken =
    "descriptor done extensionRegistry from index input java m other result tag unknownFields "
    "value";

/// Which other packages each package's files import.
PackageImports imports_between(std::span<const FileDescriptorProto> files) {
  std::map<std::string, std::string> package_of;
  for (const FileDescriptorProto& file : files) package_of[file.name()] = file.package();
  PackageImports imports;
  for (const FileDescriptorProto& file : files) {
    std::set<std::string>& imported = imports[file.package()];
    for (const std::string& name : file.dependency()) {
      if (const auto found = package_of.find(name); found != package_of.end()) {
        imported.insert(found->second);
      }
    }
    imported.erase(file.package());
  }
  return imports;
}

bool imports_itself(const std::string& package, const PackageImports& imports) {
  std::set<std::string> reached;
  for (std::vector pending{package}; !pending.empty();) {
    const std::set<std::string>& next = imports.at(pending.back());
    pending.pop_back();
    for (const std::string& imported : next) {
      if (reached.insert(imported).second) pending.push_back(imported);
    }
  }
  return reached.contains(package);
}

/// The files that cannot share a Go package with the rest of their protobuf package. Go's packages
/// cannot import each other, and its types cannot differ only in their first letter's case.
std::set<std::string> files_apart(std::span<const FileDescriptorProto> files) {
  const PackageImports imports = imports_between(files);
  std::set<std::string> apart;
  std::map<std::string, std::string> declared_in;
  for (const FileDescriptorProto& file : files) {
    if (imports_itself(file.package(), imports)) apart.insert(file.name());
    for (const auto& message : file.message_type()) {
      const std::string name = file.package() + '.' + detail::folded(message.name());
      const std::string& first = declared_in.try_emplace(name, file.name()).first->second;
      if (first != file.name()) apart.insert({first, file.name()});
    }
  }
  return apart;
}

std::string go_package(const FileDescriptorProto& file, const std::string& module, bool is_apart) {
  std::string path = module;
  for (const std::string& part : name_parts(file.package())) {
    path += '/' + part + (is_one_of(part, go_taken) ? "_" : "");
  }
  return is_apart ? path + '/' + std::filesystem::path(file.name()).stem().string() + "pb" : path;
}

bool has_enumerator(const FileDescriptorProto& file, const std::string& name) {
  for (const auto& message : file.message_type()) {
    for (const auto& enumeration : message.enum_type()) {
      const auto is_named = [&](const auto& value) { return value.name() == name; };
      if (std::ranges::any_of(enumeration.value(), is_named)) return true;
    }
  }
  return false;
}

std::string java_package(const FileDescriptorProto& file) {
  std::vector<std::string> parts = name_parts(file.package());
  for (std::string& part : parts) {
    if (is_keyword(Language::java, part)) part += '_';
  }
  // No class in a package can use one that is in none.
  if (parts.empty() || is_one_of(parts[0], java_taken) || has_enumerator(file, parts[0])) {
    parts.insert(parts.begin(), has_enumerator(file, "api") ? "api_" : "api");
  }
  return fmt::to_string(fmt::join(parts, "."));
}

}  // namespace

void add_stub_options(std::span<FileDescriptorProto> files, const std::string& go_module) {
  const std::set<std::string> apart = files_apart(files);
  for (FileDescriptorProto& file : files) {
    file.mutable_options()->set_go_package(
        go_package(file, go_module, apart.contains(file.name())));
    if (const std::string package = java_package(file); package != file.package()) {
      file.mutable_options()->set_java_package(package);
    }
  }
}

}  // namespace byname::cli
