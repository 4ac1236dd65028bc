// A grpc++ server at ADDRESS whose generic service is a GrpcHost ("host"), or a hand-written add
// that checks nothing ("bare").

#include <google/protobuf/io/coded_stream.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include <byname/grpc_host.hpp>

namespace {

class BareAdd final : public grpc::ServerGenericBidiReactor {
 public:
  BareAdd() { StartRead(&message_); }

 private:
  void OnReadDone(bool ok) override {
    grpc::Slice request;
    if (!ok || !message_.DumpToSingleSlice(&request).ok()) return Finish(grpc::Status::CANCELLED);
    google::protobuf::io::CodedInputStream input(request.begin(), static_cast<int>(request.size()));
    std::uint64_t sum = 0;
    for (std::uint64_t term = 0; input.ReadTag() != 0 && input.ReadVarint64(&term);) sum += term;

    std::array<std::uint8_t, 11> bytes{0x08};
    const auto* end = google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(sum, &bytes[1]);
    const grpc::Slice reply(bytes.data(), end - bytes.data());
    grpc::ByteBuffer(&reply, 1).Swap(&message_);
    StartWriteAndFinish(&message_, {}, grpc::Status::OK);
  }
  void OnDone() override { delete this; }

  grpc::ByteBuffer message_;
};

class BareService final : public grpc::CallbackGenericService {
  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext*) override {
    return new BareAdd();
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  using byname::arg;
  const auto add = [](std::int64_t a, std::int64_t b) { return a + b; };
  byname::Registry registry;
  registry.expose("bench.Adder", byname::Functions()
                                     .def("on_worker", add, arg("a").number(1), arg("b").number(2))
                                     .def("in_place", add, arg("a").number(1), arg("b").number(2),
                                          byname::concurrent, byname::nonblocking));
  std::optional<byname::GrpcHost> host;
  BareService bare;

  grpc::ServerBuilder builder;
  builder.AddListeningPort(argv[1], grpc::InsecureServerCredentials());
  builder.AddChannelArgument(GRPC_ARG_MINIMAL_STACK, 1);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  if (std::string_view(argv[2]) == "host") {
    host.emplace(registry).add_to(builder);
  } else {
    builder.RegisterCallbackGenericService(&bare);
  }
  builder.BuildAndStart()->Wait();
}
