// Echoes one workload for half a second, checks every answer, and prints the calls made:
//   echo_client pipe|blocking|stub ADDRESS WORKLOAD
// `pipe` keeps calls in flight together, and `stub` is generated code calling peer_server.

#include <grpcpp/create_channel.h>
#include <workloads.grpc.pb.h>

#include <byname/client.hpp>
#include <deque>
#include <iostream>

#include "bench/workloads_peer.hpp"

namespace {

using Stub = peer::Work::Stub;

template <class Step>
std::int64_t repeat(Step step) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  std::int64_t calls = 0;
  for (; std::chrono::steady_clock::now() < end; ++calls) {
    if (!step()) throw std::runtime_error("a wrong answer");
  }
  return calls;
}

struct Echoer {
  std::string mode;
  std::string address;

  template <class T, class Message>
  std::int64_t run(const std::string& method, const T& value, std::size_t in_flight,
                   grpc::Status (Stub::*generated)(grpc::ClientContext*, const Message&,
                                                   Message*)) {
    if (mode == "stub") {
      Stub stub(grpc::CreateChannel(address, grpc::InsecureChannelCredentials()));
      return repeat([&] {
        google::protobuf::Arena arena;
        auto* request = google::protobuf::Arena::CreateMessage<Message>(&arena);
        auto* reply = google::protobuf::Arena::CreateMessage<Message>(&arena);
        grpc::ClientContext context;
        work::to_peer(value, *request);
        return (stub.*generated)(&context, *request, reply).ok() &&
               work::from_peer(*reply) == value;
      });
    }
    const byname::Client client(address);
    const auto echo = client.resolve<T(const T&)>("bench.Work.echo_" + method);
    if (mode == "blocking") return repeat([&] { return echo(value) == value; });
    std::deque<byname::Future<T>> pending;
    const auto oldest_is_right = [&] {
      const bool right = pending.front().get() == value;
      pending.pop_front();
      return right;
    };
    const std::int64_t calls = repeat([&] {
      pending.push_back(echo.async(value));
      return pending.size() < in_flight || oldest_is_right();
    });
    while (!pending.empty()) oldest_is_right();
    return calls;
  }

  std::int64_t run(const std::string& name) {
    using namespace work;
    if (name == "scalars") return run(name, sample_scalars(), 256, &Stub::EchoScalars);
    if (name == "text") return run(name, sample_text(), 256, &Stub::EchoText);
    if (name == "order") return run(name, sample_order(), 256, &Stub::EchoOrder);
    if (name == "items") return run(name, sample_items(), 8, &Stub::EchoItems);
    if (name == "counts") return run(name, sample_counts(), 8, &Stub::EchoCounts);
    if (name == "doubles") return run(name, sample_doubles(), 8, &Stub::EchoDoubles);
    return run("blob", sample_blob((name == "blob_1m" ? 1U : 3U) << 20U), 8, &Stub::EchoBlob);
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  std::cout << Echoer{argv[1], argv[2]}.run(argv[3]) << '\n';
}
