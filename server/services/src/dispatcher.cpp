#include <byname/call/built_in_names.hpp>
#include <byname/call/strand_executor.hpp>
#include <byname/dispatch/registry.hpp>
#include <byname/reflection/names.hpp>
#include <byname/schema/error_details.hpp>
#include <byname/schema/openrpc.hpp>

#include "carried_call.hpp"
#include "directory.hpp"
#include "exposures.hpp"
#include "pipe/pipe.hpp"

// byname/v1/dispatcher.proto documents these methods.

namespace byname::detail {
namespace {

class AwaitedCall final : public CarriedCall {
 public:
  Signal done;

 private:
  void on_answer() override { done.raise(); }
};

class Dispatcher {
 public:
  Dispatcher(const Pipeline& pipeline, std::shared_ptr<const Directory> directory)
      : pipeline_(pipeline), directory_(std::move(directory)) {}

  v1::ListReply list(std::string_view prefix, bool with_types, Context& context) const {
    const Visible visible = directory_->visible_to(context.caller(), prefix);
    v1::ListReply reply;
    for (std::size_t i = 0; i < visible.services.size(); ++i) {
      const ServiceSchema& schema = visible.services[i];
      v1::ServiceInfo service{schema.name, schema.doc, {}, i >= visible.first_built_in};
      for (const Signature* signature : schema.methods) {
        if (!signature->full_name().starts_with(prefix)) continue;
        v1::MethodInfo& method = service.methods.emplace_back(v1::describe_method(*signature));
        service.of_objects = signature->takes_self;
        if (!with_types) method.types = {};
      }
      if (!service.methods.empty()) reply.services.push_back(std::move(service));
    }
    std::ranges::sort(reply.services, {}, &v1::ServiceInfo::name);
    return reply;
  }

  Result<v1::ResolveReply> resolve(std::string_view name, bool with_descriptors,
                                   Context& context) const {
    const Caller* caller = context.caller();
    const auto binding = pipeline_.find(name);
    if (!binding || !binding->allows(caller)) return pipeline_.unknown(name, caller);
    v1::ResolveReply reply{v1::describe_method(binding->signature), {}};
    if (with_descriptors) {
      reply.descriptors = directory_->descriptors_for(name, caller).files_for_symbol(name);
    }
    return reply;
  }

  Result<v1::ResolveDetailReply> resolve_detail(std::string_view name,
                                                std::optional<std::string_view> protobuf) const {
    constexpr std::size_t largest_detail = 8192;
    const Type type = find_detail_type(name);
    if (!type) return Status(Code::not_found, "no error detail is named " + quoted(name));
    v1::ResolveDetailReply reply = v1::describe_detail(type);
    if (!protobuf) return reply;
    if (protobuf->size() > largest_detail) {
      return Status(Code::invalid_argument, "protobuf: a detail is at most 8 KiB");
    }
    const Status read =
        with_encoded_details({Code::unknown, "", {received_detail(name, *protobuf)}});
    if (!read.details().empty()) reply.json = read.details().front().json;
    return reply;
  }

  std::string openrpc(Context& context) const {
    const Visible visible = directory_->visible_to(context.caller());
    return openrpc_document(std::span(visible.services).first(visible.first_built_in));
  }

  /// Runs on the lane, as `serve_pipe` does.
  boost::asio::awaitable<v1::CallReply> call(std::uint64_t tag, std::string_view name,
                                             std::uint64_t id, std::string_view protobuf,
                                             std::optional<std::string_view> json,
                                             std::uint64_t timeout_micros,
                                             std::vector<v1::MetadataEntry> metadata,
                                             Context& context) const {
    Call& carrier = CallContext::of(context).call;
    Payload& payload = carrier.payload();
    const v1::CallRequest request{
        tag, name, id, protobuf, json, timeout_micros, std::move(metadata)};
    AwaitedCall call;
    call.start(carrier, request);
    co_await wait_until(call.done, [&call] { return call.answered(); });

    v1::CallReply reply;
    call.fill(reply);
    if (reply.not_started) carrier.mark_not_started();
    if (!call.status().ok()) {
      for (const auto& [key, value] : reply.metadata) context.add_trailer(key, value);
      call.status().check();
    }
    // The reply is encoded after this frame has gone.
    reply.protobuf = payload.keep(reply.protobuf);
    if (reply.json) reply.json = payload.keep(*reply.json);
    for (auto& entry : reply.metadata) entry = {payload.keep(entry.key), payload.keep(entry.value)};
    co_return reply;
  }

 private:
  const Pipeline& pipeline_;
  const std::shared_ptr<const Directory> directory_;
};

}  // namespace

void expose_dispatcher(Pipeline& pipeline, const std::shared_ptr<const Directory>& directory) {
  Registry& registry = pipeline.built_ins();
  registry.expose(
      std::string(dispatcher_service_name), std::make_shared<Dispatcher>(pipeline, directory),
      Class<Dispatcher>()
          .doc("Calls methods by name, for callers that learn names at run time.")
          .def("List", &Dispatcher::list, arg("prefix").number(1), arg("with_types").number(2),
               concurrent, "The services and methods that this caller may use.")
          .def("Resolve", &Dispatcher::resolve, arg("name").number(1),
               arg("with_descriptors").number(2), concurrent, "One method's id and signature.")
          .def("ResolveDetail", &Dispatcher::resolve_detail, arg("name").number(1),
               arg("protobuf").number(2).bytes(), concurrent, "The type of an error's detail.")
          .def("Call", &Dispatcher::call, arg("tag").number(1), arg("name").number(2),
               arg("id").number(3), arg("protobuf").number(4).bytes(), arg("json").number(5),
               arg("timeout_micros").number(6), arg("metadata").number(7), concurrent, nonblocking,
               "Calls a method that does not stream, by name or by id.")
          .def(
              "Pipe",
              [](Dispatcher&, Context& context, Source<v1::PipeRequest> in,
                 Sink<v1::PipeReply> out) { return serve_pipe(context, in, out); },
              concurrent, nonblocking, "Many calls over one stream, answered in any order."));
  registry.expose(std::string(schema_service_name),
                  std::make_shared<Dispatcher>(pipeline, directory),
                  Class<Dispatcher>().def("openrpc", &Dispatcher::openrpc, concurrent,
                                          "The document that rpc.discover gives this caller."));
}

}  // namespace byname::detail
