// The C++ client's side of objects_work_server:
//   objects_load named|reference|chain|callback SECONDS ADDRESS   see `time_blocking_calls`
//   objects_load churn SECONDS ADDRESS   prints the objects made, called once and released
//   objects_load hold COUNT ADDRESS      has that many objects alive at once

#include <byname/client.hpp>
#include <latch>

#include "bench/timed_calls.hpp"

namespace {

using namespace bench;
using byname::Client;
using byname::Remote;

Adder adder(std::string_view way, const Client& client) {
  if (way == "named") {
    return [&](std::int64_t n) { return client.call<std::int64_t>("bench.Work.add", n, addend); };
  }
  if (way == "reference") {
    return [number = client.call<Remote>("bench.Work.make", addend)](std::int64_t n) {
      return number.call<std::int64_t>("plus", n);
    };
  }
  if (way == "chain") {
    return [&](std::int64_t n) {
      auto first = client.call_async<Remote>("bench.Work.make", n);
      auto second = first->call_async<Remote>("copy");
      return second->call<std::int64_t>("plus", addend);
    };
  }
  return [&](std::int64_t n) {
    return client.call<std::int64_t>("bench.Work.apply", n,
                                     [](std::int64_t value) { return value + addend; });
  };
}

/// Each reply starts the next object's calls, as in capnp_peer.
class Churn {
 public:
  Churn(const Client& client, Clock::time_point end)
      : make_(client.resolve<Remote(std::int64_t)>("bench.Work.make")), end_(end) {}

  std::int64_t run() {
    for (int lane = 0; lane < in_flight; ++lane) start();
    lanes_.wait();
    return made_;
  }

 private:
  static constexpr int in_flight = 256;

  void start() {
    const std::int64_t n = made_++;
    make_.async(n)
        ->call_async<std::int64_t>("plus", addend)
        .then([this, n](byname::Future<std::int64_t> sum) {
          check_sum(n, sum.get());
          Clock::now() < end_ ? start() : lanes_.count_down();
        });
  }

  const byname::Function<Remote(std::int64_t)> make_;
  const Clock::time_point end_;
  std::atomic<std::int64_t> made_ = 0;
  std::latch lanes_{in_flight};
};

void hold(const Client& client, int count) {
  constexpr int at_once = 1000;
  std::vector<std::vector<Remote>> held;
  for (int made = 0; made < count; made += at_once) {
    held.push_back(client.call<std::vector<Remote>>("bench.Work.make_many", at_once));
  }
  for (const std::vector<Remote>& some : held) {
    check_sum(0, some.at(at_once - 1).call<std::int64_t>("plus", addend));
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::string_view job = argv[1];
  const Client client(argv[3]);
  if (job == "hold") {
    hold(client, std::stoi(argv[2]));
  } else if (job == "churn") {
    std::cout << Churn(client, after_seconds(argv[2])).run() << '\n';
  } else {
    time_blocking_calls(adder(job, client), 1, after_seconds(argv[2]));
  }
}
