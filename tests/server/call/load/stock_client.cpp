// Makes the calls that stock_clients.py lists, all at once on one grpc++ channel with its default
// settings, and prints each that fails.

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <deque>
#include <iostream>

namespace {

struct PendingCall {
  grpc::ClientContext context;
  grpc::ByteBuffer reply;
  grpc::Status status;
  std::size_t reply_bytes = 0;
  std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
};

std::string from_hex(const std::string& hex) {
  std::string bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  }
  return bytes;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  grpc::GenericStub stub(
      grpc::CreateCustomChannel(argv[1], grpc::InsecureChannelCredentials(), arguments));
  grpc::CompletionQueue queue;
  const grpc::Slice padding(std::string(std::size_t{4} << 20U, 'x'));
  std::deque<PendingCall> calls;
  std::string path;
  std::string head;
  for (std::size_t size = 0, reply_bytes = 0; std::cin >> path >> head >> size >> reply_bytes;) {
    const std::array pieces{grpc::Slice(from_hex(head)), padding.sub(0, size)};
    PendingCall& call = calls.emplace_back();
    call.reply_bytes = reply_bytes;
    call.reader =
        stub.PrepareUnaryCall(&call.context, path, {pieces.data(), pieces.size()}, &queue);
    call.reader->StartCall();
    call.reader->Finish(&call.reply, &call.status, &call);
  }
  for (std::size_t left = calls.size(); left > 0; --left) {
    void* tag = nullptr;
    bool ok = false;
    queue.Next(&tag, &ok);
    auto& call = *static_cast<PendingCall*>(tag);
    if (!call.status.ok() || call.reply.Length() != call.reply_bytes) {
      std::cout << "failed: " << call.status.error_message() << '\n';
    }
    call.reply.Clear();
  }
}
