// Adds numbers for some seconds, and checks every sum:
//   client_load pipe SECONDS ADDRESS METHOD
//     keeps 4,096 calls in flight, and prints how many it made.
//   client_load name|resolved|stub SECONDS ADDRESS THREADS [AUTHORITY_PEM]
//     makes blocking calls of peer.Work.Add from threads that share one client: by name, through a
//     resolved function, or through a generated grpc++ stub. It prints the calls made, and in
//     microseconds their median, their p99 and this process's CPU time for each.

#include <grpcpp/create_channel.h>

#include <algorithm>
#include <byname/client.hpp>
#include <ctime>
#include <fstream>
#include <iostream>
#include <latch>
#include <sstream>
#include <thread>

#include "workloads.grpc.pb.h"

namespace {

using Clock = std::chrono::steady_clock;
using Add = byname::Function<std::int64_t(std::int64_t, std::int64_t)>;

constexpr int in_flight = 4096;
constexpr std::int64_t addend = 1000;

void check_sum(std::int64_t n, std::int64_t sum) {
  if (sum != n + addend) throw std::runtime_error("wrong sum");
}

/// Each reply starts the next call, on the client's thread.
class PipeLoad {
 public:
  PipeLoad(Add add, Clock::time_point end) : add_(std::move(add)), end_(end) {}

  std::int64_t run() {
    for (int n = 0; n < in_flight; ++n) start(n);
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
  const Clock::time_point end_;
  std::atomic<std::int64_t> calls_ = 0;
  std::atomic<bool> over_ = false;
  std::latch chains_{in_flight};
};

using Adder = std::function<std::int64_t(std::int64_t)>;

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

void time_blocking_calls(const Adder& add, int threads, Clock::time_point end) {
  check_sum(0, add(0));
  std::vector<std::vector<double>> timings(threads);
  const std::clock_t cpu_before = std::clock();
  std::vector<std::jthread> callers;
  for (std::vector<double>& micros : timings) {
    callers.emplace_back([&add, &micros, end] {
      Clock::time_point now = Clock::now();
      do {
        const auto n = static_cast<std::int64_t>(micros.size() % 200);
        check_sum(n, add(n));
        const Clock::time_point start = std::exchange(now, Clock::now());
        micros.push_back(std::chrono::duration<double, std::micro>(now - start).count());
      } while (now < end);
    });
  }
  callers.clear();
  const double cpu = static_cast<double>(std::clock() - cpu_before) * 1e6 / CLOCKS_PER_SEC;
  std::vector<double> all;
  for (const std::vector<double>& micros : timings)
    all.insert(all.end(), micros.begin(), micros.end());
  std::ranges::sort(all);
  std::cout << all.size() << ' ' << all[all.size() / 2] << ' ' << all[all.size() * 99 / 100] << ' '
            << cpu / static_cast<double>(all.size()) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 5) return 2;
  const std::string_view mode = argv[1];
  const Clock::time_point end = Clock::now() + std::chrono::seconds(std::stoi(argv[2]));
  if (mode == "pipe") {
    const Add add =
        byname::Client(argv[3]).resolve<std::int64_t(std::int64_t, std::int64_t)>(argv[4]);
    std::cout << PipeLoad(add, end).run() << '\n';
  } else {
    time_blocking_calls(adder(mode, argv[3], argc > 5 ? argv[5] : ""), std::stoi(argv[4]), end);
  }
}
