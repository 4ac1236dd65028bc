#pragma once

#include <byname/reflection/type_of.hpp>

// The messages of gRPC's server reflection. Each oneof is a set of optionals, which is the same on
// the wire.

namespace byname::detail::reflection {

struct ExtensionRequest {
  std::string containing_type;
  std::int32_t extension_number = 0;
};
BOOST_DESCRIBE_STRUCT(ExtensionRequest, (), (containing_type, extension_number))

struct ServerReflectionRequest {
  std::string host;
  std::optional<std::string> file_by_filename;
  std::optional<std::string> file_containing_symbol;
  std::optional<ExtensionRequest> file_containing_extension;
  std::optional<std::string> all_extension_numbers_of_type;
  std::optional<std::string> list_services;
};
BOOST_DESCRIBE_STRUCT(ServerReflectionRequest, (),
                      (host, file_by_filename, file_containing_symbol, file_containing_extension,
                       all_extension_numbers_of_type, list_services))

struct FileDescriptorResponse {
  std::vector<std::string> file_descriptor_proto;
};
BOOST_DESCRIBE_STRUCT(FileDescriptorResponse, (), (file_descriptor_proto))

struct ExtensionNumberResponse {
  std::string base_type_name;
  std::vector<std::int32_t> extension_number;
};
BOOST_DESCRIBE_STRUCT(ExtensionNumberResponse, (), (base_type_name, extension_number))

struct ServiceResponse {
  std::string name;
};
BOOST_DESCRIBE_STRUCT(ServiceResponse, (), (name))

struct ListServiceResponse {
  std::vector<ServiceResponse> service;
};
BOOST_DESCRIBE_STRUCT(ListServiceResponse, (), (service))

struct ErrorResponse {
  std::int32_t error_code = 0;
  std::string error_message;
};
BOOST_DESCRIBE_STRUCT(ErrorResponse, (), (error_code, error_message))

struct ServerReflectionResponse {
  std::string valid_host;
  ServerReflectionRequest original_request;
  std::optional<FileDescriptorResponse> file_descriptor_response;
  std::optional<ExtensionNumberResponse> all_extension_numbers_response;
  std::optional<ListServiceResponse> list_services_response;
  std::optional<ErrorResponse> error_response;
};
BOOST_DESCRIBE_STRUCT(ServerReflectionResponse, (),
                      (valid_host, original_request, file_descriptor_response,
                       all_extension_numbers_response, list_services_response, error_response))

template <class T>
concept Message = OneOf<T, ExtensionRequest, ServerReflectionRequest, FileDescriptorResponse,
                        ExtensionNumberResponse, ServiceResponse, ListServiceResponse,
                        ErrorResponse, ServerReflectionResponse>;

/// The one number that a message leaves out as it counts its fields from 1.
template <class T>
inline constexpr std::uint32_t skipped_number = 0;
template <>
inline constexpr std::uint32_t skipped_number<ServerReflectionRequest> = 2;
template <>
inline constexpr std::uint32_t skipped_number<ServerReflectionResponse> = 3;

}  // namespace byname::detail::reflection

namespace byname {

template <detail::reflection::Message T>
struct Describe<T> {
  static void describe(Struct<T>& message) {
    namespace describe = boost::describe;
    const std::string name = detail::readable_name(typeid(T));
    message.name("grpc.reflection.v1." + name.substr(name.rfind(':') + 1));
    std::uint32_t number = 0;
    boost::mp11::mp_for_each<describe::describe_members<T, describe::mod_public>>([&](auto member) {
      if (++number == detail::reflection::skipped_number<T>) ++number;
      message.field(member.name).number(number);
    });
    if constexpr (std::is_same_v<T, detail::reflection::FileDescriptorResponse>) {
      message.field("file_descriptor_proto").bytes();
    }
  }
};

}  // namespace byname
