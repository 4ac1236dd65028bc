#include "stub_warnings.hpp"

#include <fmt/ranges.h>

#include <byname/codec/names/keywords.hpp>
#include <byname/codec/names/scope.hpp>
#include <map>

#include "name_tree.hpp"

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

void check_methods(const ServiceDescriptorProto& service, const std::string& full_name,
                   std::set<std::string>& warnings) {
  std::map<std::string, std::string> seen;
  for (const auto& method : service.method()) {
    const std::string& name = method.name();
    warn("method", fmt::format("\"{}\" ({}.{})", name, full_name, name),
         is_keyword(Language::cpp, name) || is_one_of(name, cpp_stub_members),
         is_keyword(Language::python, name), warnings);
    // `get_all` and `getAll` are both `GetAll` to Go and to Java.
    if (const auto [first, is_new] = seen.try_emplace(pb::pascal_case(name), name); !is_new) {
      warnings.insert(fmt::format(
          R"(Go and Java stubs will not compile, as they give "{}" and "{}" of {} one name)",
          first->second, name, full_name));
    }
  }
}

}  // namespace

void add_stub_warnings(const google::protobuf::FileDescriptorProto& file,
                       std::set<std::string>& warnings) {
  for (const std::string& part : name_parts(file.package())) {
    warn("package", fmt::format("\"{}\"", part), is_keyword(Language::cpp, part),
         /*in_python=*/false, warnings);
  }
  for (const ServiceDescriptorProto& service : file.service()) {
    const std::string& name = service.name();
    warn("service", fmt::format("\"{}\"", name),
         is_keyword(Language::cpp, name) || is_one_of(name, cpp_stub_members),
         is_keyword(Language::python, name), warnings);
    check_methods(service, pb::qualified(file.package(), name), warnings);
  }
}

}  // namespace byname::cli
