#include <byname/dispatch/registry.hpp>
#include <byname/reflection/async.hpp>
#include <byname/reflection/names.hpp>
#include <byname/schema/error_details.hpp>

#include "directory.hpp"
#include "exposures.hpp"
#include "reflection_messages.hpp"

namespace byname::detail {
namespace {

using reflection::ServerReflectionRequest;
using reflection::ServerReflectionResponse;

class ServerReflection {
 public:
  explicit ServerReflection(std::shared_ptr<const Directory> directory)
      : directory_(std::move(directory)) {}

  boost::asio::awaitable<void> info(Context& context, Source<ServerReflectionRequest> in,
                                    Sink<ServerReflectionResponse> out) const {
    while (const auto request = co_await in.read()) {
      const ServerReflectionResponse response = answer(*request, context.caller());
      co_await out.write(response);
    }
  }

 private:
  ServerReflectionResponse answer(const ServerReflectionRequest& request,
                                  const Caller* caller) const {
    ServerReflectionResponse response;
    response.valid_host = request.host;
    response.original_request = request;
    const auto refuse = [&response](Code code, std::string message) {
      response.error_response = {static_cast<std::int32_t>(code), std::move(message)};
    };
    const auto send = [&](std::vector<std::string> files, std::string_view asked) {
      if (files.empty()) files = detail_files_for(asked);
      if (files.empty()) return refuse(Code::not_found, "nothing is named " + quoted(asked));
      response.file_descriptor_response = {std::move(files)};
    };

    if (request.list_services) {
      auto& list = response.list_services_response.emplace().service;
      for (auto& service : directory_->visible_to(caller).services) list.push_back({service.name});
    } else if (const auto& symbol = request.file_containing_symbol) {
      send(directory_->descriptors_for(*symbol, caller).files_for_symbol(*symbol), *symbol);
    } else if (const auto& file = request.file_by_filename) {
      send(directory_->descriptors_for(*file, caller).files_for_name(*file), *file);
    } else if (const auto& type = request.all_extension_numbers_of_type) {
      response.all_extension_numbers_response = {*type, {}};
    } else if (request.file_containing_extension) {
      refuse(Code::not_found, "there are no extensions");
    } else {
      refuse(Code::invalid_argument, "the request asks for nothing");
    }
    return response;
  }

  const std::shared_ptr<const Directory> directory_;
};

}  // namespace

void expose_reflection(Pipeline& pipeline, const std::shared_ptr<const Directory>& directory) {
  const auto methods = Class<ServerReflection>()
                           .doc("The standard gRPC server reflection service.")
                           .def("ServerReflectionInfo", &ServerReflection::info, concurrent);
  const auto service = std::make_shared<ServerReflection>(directory);
  pipeline.built_ins().expose("grpc.reflection.v1.ServerReflection", service, methods);
  pipeline.built_ins().expose("grpc.reflection.v1alpha.ServerReflection", service, methods);
}

}  // namespace byname::detail
