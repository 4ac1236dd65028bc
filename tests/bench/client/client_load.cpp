// Adds numbers for some seconds, and checks every sum:
//   client_load pipe SECONDS ADDRESS METHOD IN_FLIGHT
//     keeps that many calls in flight, and prints how many it made.
//   client_load paced SECONDS ADDRESS RATE
//     makes that many blocking calls a second, evenly spaced, and prints how many it made.
//   client_load idle SECONDS ADDRESS
//     makes calls both ways, rests, and prints the microseconds of CPU time that the rest took.
//   client_load name|resolved|stub SECONDS ADDRESS THREADS [AUTHORITY_PEM]
//     makes blocking calls of peer.Work.Add from threads that share one client: by name, through a
//     resolved function, or through a generated grpc++ stub. See `time_blocking_calls`.

#include <grpcpp/create_channel.h>

#include <byname/client.hpp>
#include <ctime>
#include <fstream>
#include <iostream>
#include <latch>
#include <sstream>
#include <thread>

#include "bench/timed_calls.hpp"
#include "workloads.grpc.pb.h"

namespace {

using namespace bench;
using Add = byname::Function<std::int64_t(std::int64_t, std::int64_t)>;

/// Each reply starts the next call, on the client's thread.
class PipeLoad {
 public:
  PipeLoad(Add add, int in_flight, Clock::time_point end)
      : add_(std::move(add)), in_flight_(in_flight), end_(end) {}

  std::int64_t run() {
    for (int n = 0; n < in_flight_; ++n) start(n);
    chains_.wait();
    return calls_;
  }

 private:
  void start(std::int64_t n) {
    add_.async(n, addend).then([this, n](byname::Future<std::int64_t> sum) {
      check_sum(n, sum.get());
      if (++calls_ % 1024 == 0 && Clock::now() > end_) over_ = true;
      over_ ? chains_.count_down() : start(n + 1);
    });
  }

  const Add add_;
  const int in_flight_;
  const Clock::time_point end_;
  std::atomic<std::int64_t> calls_ = 0;
  std::atomic<bool> over_ = false;
  std::latch chains_{in_flight_};
};

Adder stub_adder(const std::string& address, const std::string& authority) {
  grpc::SslCredentialsOptions tls;
  tls.pem_root_certs = (std::ostringstream() << std::ifstream(authority).rdbuf()).str();
  const std::shared_ptr stub = peer::Work::NewStub(grpc::CreateChannel(
      address, authority.empty() ? grpc::InsecureChannelCredentials() : grpc::SslCredentials(tls)));
  return [stub](std::int64_t n) {
    grpc::ClientContext context;
    peer::AddRequest request;
    peer::AddReply reply;
    request.set_a(n);
    request.set_b(addend);
    return stub->Add(&context, request, &reply).ok() ? reply.result() : -1;
  };
}

Adder adder(std::string_view way, const std::string& address, const std::string& authority) {
  if (way == "stub") return stub_adder(address, authority);
  constexpr std::string_view method = "peer.Work.Add";
  const byname::Client client(address, {.tls_ca = authority});
  if (way == "name") {
    return
        [client, method](std::int64_t n) { return client.call<std::int64_t>(method, n, addend); };
  }
  const Add add = client.resolve<std::int64_t(std::int64_t, std::int64_t)>(method);
  return [add](std::int64_t n) { return add(n, addend); };
}

std::int64_t call_at_rate(const Adder& add, int rate, Clock::time_point end) {
  const auto gap = Clock::duration(std::chrono::seconds(1)) / rate;
  std::int64_t calls = 0;
  for (Clock::time_point due = Clock::now(); due < end; due += gap, ++calls) {
    std::this_thread::sleep_until(due);
    check_sum(calls, add(calls));
  }
  return calls;
}

double cpu_while_idle(const Add& add, Clock::time_point end) {
  check_sum(0, add.async(0, addend).get());
  for (int n = 0; n < 1000; ++n) check_sum(n, add(n, addend));
  const std::clock_t before = std::clock();
  std::this_thread::sleep_until(end);
  return static_cast<double>(std::clock() - before) * 1e6 / CLOCKS_PER_SEC;
}

Add resolve_add(const char* address, const char* method) {
  return byname::Client(address).resolve<std::int64_t(std::int64_t, std::int64_t)>(method);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const std::string_view mode = argv[1];
  const Clock::time_point end = after_seconds(argv[2]);
  if (mode == "idle") {
    std::cout << cpu_while_idle(resolve_add(argv[3], "peer.Work.Add"), end) << '\n';
  } else if (mode == "pipe" && argc == 6) {
    std::cout << PipeLoad(resolve_add(argv[3], argv[4]), std::stoi(argv[5]), end).run() << '\n';
  } else if (mode == "paced" && argc == 5) {
    std::cout << call_at_rate(adder("name", argv[3], ""), std::stoi(argv[4]), end) << '\n';
  } else if (argc >= 5) {
    time_blocking_calls(adder(mode, argv[3], argc > 5 ? argv[5] : ""), std::stoi(argv[4]), end);
  } else {
    return 2;
  }
}
