#include "stub_warnings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <byname/codec/names/keywords.hpp>
#include <map>

#include "package_parts.hpp"

namespace byname::cli {
namespace {

using google::protobuf::ServiceDescriptorProto;

/// Within the classes that grpc++ generates for a service.
constexpr std::string_view cpp_stub_members =
    "Service Stub StubInterface async async_interface channel_ service_full_name";

void warn(std::string_view what, std::string_view name, bool in_cpp, bool in_python,
          std::set<std::string>& warnings) {
  if (!in_cpp && !in_python) return;
  const char* const languages = !in_python ? "C++" : in_cpp ? "C++ and Python" : "Python";
  warnings.insert(fmt::format("{} stubs will not compile, as they cannot have a {} named {}",
                              languages, what, name));
}

/// `get_all` and `getAll` are both `GetAll` to Go and to Java.
std::string stub_method_name(std::string_view name) {
  std::string joined;
  for (bool starts_word = true; const char c : name) {
    if (c != '_') joined += starts_word ? static_cast<char>(std::toupper(c)) : c;
    starts_word = c == '_';
  }
  return joined;
}

void check_methods(const ServiceDescriptorProto& service, const std::string& full_name,
                   std::set<std::string>& warnings) {
  std::map<std::string, std::string> seen;
  for (const auto& method : service.method()) {
    const std::string& name = method.name();
    warn("method", fmt::format("\"{}\" ({}.{})", name, full_name, name),
         is_keyword(Language::cpp, name) || is_one_of(name, cpp_stub_members),
         is_keyword(Language::python, name), warnings);
    if (const auto [first, is_new] = seen.try_emplace(stub_method_name(name), name); !is_new) {
      warnings.insert(fmt::format(
          R"(Go and Java stubs will not compile, as they give "{}" and "{}" of {} one name)",
          first->second, name, full_name));
    }
  }
}

}  // namespace

void add_stub_warnings(const google::protobuf::FileDescriptorProto& file,
                       std::set<std::string>& warnings) {
  for (const std::string& part : package_parts(file.package())) {
    warn("package", fmt::format("\"{}\"", part), is_keyword(Language::cpp, part),
         /*in_python=*/false, warnings);
  }
  for (const ServiceDescriptorProto& service : file.service()) {
    const std::string& name = service.name();
    warn("service", fmt::format("\"{}\"", name),
         is_keyword(Language::cpp, name) || is_one_of(name, cpp_stub_members),
         is_keyword(Language::python, name), warnings);
    check_methods(service, file.package().empty() ? name : file.package() + '.' + name, warnings);
  }
}

}  // namespace byname::cli
