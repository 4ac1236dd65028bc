// Adds numbers for some seconds, and checks every sum:
//   client_load pipe SECONDS ADDRESS METHOD
//     keeps 4,096 calls in flight, and prints how many it made.
//   client_load blocking SECONDS ADDRESS METHOD STUB_ADDRESS
//     takes turns with a generated stub, and prints the median microseconds of a call by name, of
//     a resolved function, and of the stub's call to peer.Work.Add.

#include <grpcpp/create_channel.h>

#include <algorithm>
#include <byname/client.hpp>
#include <iostream>
#include <latch>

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

void print_medians(const std::vector<std::function<std::int64_t(std::int64_t)>>& ways,
                   Clock::time_point end) {
  std::vector<std::vector<double>> micros(ways.size());
  for (std::size_t turn = 0; Clock::now() < end || turn < ways.size(); ++turn) {
    for (std::int64_t n = 0; n < 200; ++n) {
      const Clock::time_point start = Clock::now();
      check_sum(n, ways[turn % ways.size()](n));
      const std::chrono::duration<double, std::micro> took = Clock::now() - start;
      micros[turn % ways.size()].push_back(took.count());
    }
  }
  for (std::vector<double>& way : micros) {
    std::ranges::sort(way);
    std::cout << way[way.size() / 2] << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (argc != (mode == "pipe" ? 5 : 6)) return 2;
  const Clock::time_point end = Clock::now() + std::chrono::seconds(std::stoi(argv[2]));
  const byname::Client client(argv[3]);
  const std::string_view method = argv[4];
  const Add add = client.resolve<std::int64_t(std::int64_t, std::int64_t)>(method);
  if (mode == "pipe") {
    std::cout << PipeLoad(add, end).run() << '\n';
    return 0;
  }
  const auto stub =
      peer::Work::NewStub(grpc::CreateChannel(argv[5], grpc::InsecureChannelCredentials()));
  const auto generated = [&](std::int64_t n) {
    grpc::ClientContext context;
    peer::AddRequest request;
    peer::AddReply reply;
    request.set_a(n);
    request.set_b(addend);
    return stub->Add(&context, request, &reply).ok() ? reply.result() : -1;
  };
  print_medians({[&](std::int64_t n) { return client.call<std::int64_t>(method, n, addend); },
                 [&](std::int64_t n) { return add(n, addend); }, generated},
                end);
}
