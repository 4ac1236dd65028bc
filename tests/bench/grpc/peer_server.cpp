// Generated grpc++ doing work_server's job: peer_server ADDRESS queue|callback [CERT KEY]

#include <grpcpp/grpcpp.h>
#include <workloads.grpc.pb.h>

#include <fstream>
#include <sstream>
#include <thread>

#include "bench/workloads_peer.hpp"

namespace {

using Service = peer::Work::AsyncService;

void respond(const peer::AddRequest& request, peer::AddReply& reply) {
  reply.set_result(request.a() + request.b());
}

template <class Message>
void respond(const Message& request, Message& reply) {
  work::to_peer(work::from_peer(request), reply);
}

class Event {
 public:
  virtual ~Event() = default;
  virtual void proceed(bool ok) = 0;
};

template <class Request, class Reply, auto request_call>
class UnaryCall final : public Event {
 public:
  UnaryCall(Service& service, grpc::ServerCompletionQueue& queue)
      : service_(service), queue_(queue) {
    (service.*request_call)(&context_, request_, &writer_, &queue, &queue, this);
  }

  void proceed(bool ok) override {
    if (!ok || std::exchange(answered_, true)) {
      delete this;
      return;
    }
    new UnaryCall(service_, queue_);
    auto* reply = google::protobuf::Arena::CreateMessage<Reply>(&arena_);
    respond(*request_, *reply);
    writer_.Finish(*reply, grpc::Status::OK, this);
  }

 private:
  Service& service_;
  grpc::ServerCompletionQueue& queue_;
  alignas(8) std::array<char, 512> first_block_;
  google::protobuf::Arena arena_{first_block_.data(), first_block_.size()};
  Request* request_ = google::protobuf::Arena::CreateMessage<Request>(&arena_);
  grpc::ServerContext context_;
  grpc::ServerAsyncResponseWriter<Reply> writer_{&context_};
  bool answered_ = false;
};

class StreamCall final : public Event {
 public:
  StreamCall(Service& service, grpc::ServerCompletionQueue& queue)
      : service_(service), queue_(queue) {
    service.RequestStreamItems(&context_, &request_, &writer_, &queue, &queue, this);
  }

  void proceed(bool ok) override {
    if (!ok || sent_ > request_.count()) {
      delete this;
      return;
    }
    if (sent_ == 0) new StreamCall(service_, queue_);
    if (sent_++ == request_.count()) return writer_.Finish(grpc::Status::OK, this);
    work::to_peer(work::sample_item(sent_ - 1), item_);
    // Letting items share a write is grpc++'s quickest setting. The first carries the headers.
    writer_.Write(item_, sent_ % 1024 == 1 ? grpc::WriteOptions() : buffered_, this);
  }

 private:
  Service& service_;
  grpc::ServerCompletionQueue& queue_;
  grpc::ServerContext context_;
  grpc::ServerAsyncWriter<peer::Item> writer_{&context_};
  const grpc::WriteOptions buffered_ = grpc::WriteOptions().set_buffer_hint();
  peer::StreamRequest request_;
  peer::Item item_;
  int sent_ = 0;
};

template <class Message, auto request_call>
using Echo = UnaryCall<Message, Message, request_call>;

template <class... Calls>
void await_calls(Service& service, grpc::ServerCompletionQueue& queue) {
  for (int i = 0; i < 256; ++i) (new Calls(service, queue), ...);
}

void drain_queue(Service& service, grpc::ServerCompletionQueue* queue) {
  await_calls<UnaryCall<peer::AddRequest, peer::AddReply, &Service::RequestAdd>,
              Echo<peer::Scalars, &Service::RequestEchoScalars>,
              Echo<peer::Text, &Service::RequestEchoText>,
              Echo<peer::Order, &Service::RequestEchoOrder>,
              Echo<peer::Items, &Service::RequestEchoItems>,
              Echo<peer::Counts, &Service::RequestEchoCounts>,
              Echo<peer::Doubles, &Service::RequestEchoDoubles>,
              Echo<peer::Blob, &Service::RequestEchoBlob>, StreamCall>(service, *queue);
  void* event = nullptr;
  for (bool ok = false; queue->Next(&event, &ok);) static_cast<Event*>(event)->proceed(ok);
}

/// A queue and a thread for each core that the process may use.
void serve_from_queue(grpc::ServerBuilder& builder) {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  Service service;
  builder.RegisterService(&service);
  std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues(CPU_COUNT(&cores));
  for (auto& queue : queues) queue = builder.AddCompletionQueue();
  const auto server = builder.BuildAndStart();
  std::vector<std::jthread> threads(queues.size());
  for (std::size_t i = 0; i < queues.size(); ++i) {
    threads[i] = std::jthread(&drain_queue, std::ref(service), queues[i].get());
  }
}

class CallbackAdder final : public peer::Work::CallbackService {
  grpc::ServerUnaryReactor* Add(grpc::CallbackServerContext* context,
                                const peer::AddRequest* request, peer::AddReply* reply) override {
    respond(*request, *reply);
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }
};

std::shared_ptr<grpc::ServerCredentials> tls_credentials(const char* cert, const char* key) {
  const auto text = [](const char* path) {
    return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  };
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({text(key), text(cert)});
  return grpc::SslServerCredentials(options);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(
      argv[1], argc == 5 ? tls_credentials(argv[3], argv[4]) : grpc::InsecureServerCredentials());
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  if (std::string_view(argv[2]) == "callback") {
    CallbackAdder service;
    builder.RegisterService(&service).BuildAndStart()->Wait();
  } else {
    // With this, grpc++ 1.51's callback server never answers.
    builder.AddChannelArgument(GRPC_ARG_MINIMAL_STACK, 1);
    serve_from_queue(builder);
  }
}
