#include <fmt/format.h>

#include <algorithm>
#include <byname/client/detail/remote_types.hpp>
#include <byname/reflection/names.hpp>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "commands.hpp"
#include "compatibility.hpp"
#include "input_file.hpp"
#include "json_text.hpp"
#include "proto_text.hpp"
#include "python.hpp"
#include "terminal.hpp"
#include "typescript.hpp"

namespace byname::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view saved_name = "byname-schema.json";
constexpr int saved_format = 1;

/// Users keep this file: later releases may add keys to it, but must read every earlier one. The
/// format goes up only for a change that an older release would misread.
struct SavedSchema {
  int format = 0;
  std::vector<v1::ServiceInfo> services;
};
BOOST_DESCRIBE_STRUCT(SavedSchema, (), (format, services))

std::vector<v1::ServiceInfo> own_services(const Client& client) {
  std::vector<v1::ServiceInfo> services = client.list({.prefix = "", .with_types = true});
  std::erase_if(services, [](const v1::ServiceInfo& service) { return service.built_in; });
  return services;
}

std::map<std::string, std::string> proto_files(const Client& client,
                                               const std::vector<v1::ServiceInfo>& services,
                                               const std::string& go_module) {
  std::vector<std::string> descriptors;
  for (const v1::ServiceInfo& service : services) {
    if (service.methods.empty()) continue;
    std::ranges::move(client.describe({service.methods[0].name, true}).descriptors,
                      std::back_inserter(descriptors));
  }
  ProtoTexts texts = proto_texts(descriptors, go_module);
  for (const auto& [name, text] : texts.files) {
    const fs::path path = fs::path(name).lexically_normal();
    if (path.is_absolute() || path.extension() != ".proto" || *path.begin() == "..") {
      throw std::runtime_error("the server named a file " + byname::quoted(name));
    }
  }
  for (const std::string& warning : texts.warnings) print_complaint("warning: " + warning);
  return std::move(texts.files);
}

void write_file(const fs::path& path, const std::string& text) {
  fs::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  if (!file) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  }
  print_line(path.string());
}

SavedSchema read_saved(const fs::path& path) {
  if (!fs::exists(path)) {
    throw std::invalid_argument(
        fmt::format("there is no {}; `byname schema --out` writes it", path.string()));
  }
  const std::string text = InputFile(path).read_all();
  try {
    auto saved = from_json<SavedSchema>(text);
    if (saved.format > saved_format) throw std::invalid_argument("a newer byname wrote it");
    if (saved.format < 1) throw std::invalid_argument("it is no saved schema");
    for (const v1::ServiceInfo& service : saved.services) {
      for (const v1::MethodInfo& method : service.methods) v1::check_types(method).check();
    }
    return saved;
  } catch (const std::exception& mistake) {
    throw std::invalid_argument(fmt::format("cannot use {}: {}", path.string(), mistake.what()));
  }
}

}  // namespace

void save_schema(const Client& client, const std::string& folder, SchemaForm form,
                 const std::string& go_module) {
  SavedSchema saved{saved_format, own_services(client)};
  std::map<std::string, std::string> files;
  switch (form) {
    case SchemaForm::proto: files = proto_files(client, saved.services, go_module); break;
    case SchemaForm::typescript: files["api.ts"] = typescript_module(saved.services) + '\n'; break;
    case SchemaForm::python: files["api.py"] = python_module(saved.services) + '\n'; break;
    case SchemaForm::openrpc:
      files["openrpc.json"] = indented(client.call<std::string>("byname.v1.Schema.openrpc")) + '\n';
      break;
  }
  files[std::string(saved_name)] = indented(to_json(saved)) + '\n';
  for (const auto& [name, text] : files) write_file(fs::path(folder) / name, text);
}

void print_typescript(const Client& client) { print_line(typescript_module(own_services(client))); }

void print_python(const Client& client) { print_line(python_module(own_services(client))); }

bool check_schema(const Client& client, const std::string& folder) {
  const SavedSchema saved = read_saved(fs::path(folder) / saved_name);
  const std::vector<std::string> changes = breaking_changes(saved.services, own_services(client));
  for (const std::string& change : changes) print_line(change);
  if (changes.empty()) print_line("no change would break an older client");
  return changes.empty();
}

}  // namespace byname::cli
