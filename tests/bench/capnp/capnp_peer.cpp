// Cap'n Proto at both ends, doing the jobs of client_load and objects_load:
//   capnp_peer serve ADDRESS
//   capnp_peer add|chain|callback SECONDS ADDRESS   prints as `time_blocking_calls` does
//   capnp_peer churn SECONDS ADDRESS                prints the objects made, called and released

#include <capnp/ez-rpc.h>
#include <work.capnp.h>

#include "bench/timed_calls.hpp"

namespace capnp_peer {
namespace {

using bench::addend;

class NumberServer final : public Number::Server {
 public:
  explicit NumberServer(std::int64_t value) : value_(value) {}

  kj::Promise<void> plus(PlusContext call) override {
    call.getResults().setSum(value_ + call.getParams().getAddend());
    return kj::READY_NOW;
  }
  kj::Promise<void> copy(CopyContext call) override {
    call.getResults().setNumber(kj::heap<NumberServer>(value_));
    return kj::READY_NOW;
  }

 private:
  std::int64_t value_;
};

class WorkServer final : public Work::Server {
 public:
  kj::Promise<void> add(AddContext call) override {
    call.getResults().setSum(call.getParams().getA() + call.getParams().getB());
    return kj::READY_NOW;
  }
  kj::Promise<void> make(MakeContext call) override {
    call.getResults().setNumber(kj::heap<NumberServer>(call.getParams().getValue()));
    return kj::READY_NOW;
  }
  kj::Promise<void> apply(ApplyContext call) override {
    auto request = call.getParams().getFunction().callRequest();
    request.setValue(call.getParams().getValue());
    return request.send().then(
        [call](auto reply) mutable { call.getResults().setResult(reply.getResult()); });
  }
};

class AddingFunction final : public Function::Server {
 public:
  kj::Promise<void> call(CallContext context) override {
    context.getResults().setResult(context.getParams().getValue() + addend);
    return kj::READY_NOW;
  }
};

class Load {
 public:
  explicit Load(const char* address) : client_(address), work_(client_.getMain<Work>()) {}

  std::int64_t add(std::int64_t n) {
    auto request = work_.addRequest();
    request.setA(n);
    request.setB(addend);
    return request.send().wait(client_.getWaitScope()).getSum();
  }

  std::int64_t chain(std::int64_t n) {
    return plus(make(n).copyRequest().send().getNumber()).wait(client_.getWaitScope()).getSum();
  }

  std::int64_t callback(std::int64_t n) {
    auto request = work_.applyRequest();
    request.setValue(n);
    request.setFunction(kj::heap<AddingFunction>());
    return request.send().wait(client_.getWaitScope()).getResult();
  }

  std::int64_t churn(bench::Clock::time_point end) {
    constexpr int in_flight = 256;
    auto lanes = kj::heapArrayBuilder<kj::Promise<void>>(in_flight);
    for (int lane = 0; lane < in_flight; ++lane) lanes.add(churn_in_turn(end));
    kj::joinPromises(lanes.finish()).wait(client_.getWaitScope());
    return made_;
  }

 private:
  Number::Client make(std::int64_t n) {
    auto request = work_.makeRequest();
    request.setValue(n);
    return request.send().getNumber();
  }

  static capnp::RemotePromise<Number::PlusResults> plus(Number::Client number) {
    auto request = number.plusRequest();
    request.setAddend(addend);
    return request.send();
  }

  kj::Promise<void> churn_in_turn(bench::Clock::time_point end) {
    const std::int64_t n = made_++;
    return plus(make(n)).then([this, n, end](auto reply) -> kj::Promise<void> {
      bench::check_sum(n, reply.getSum());
      if (bench::Clock::now() >= end) return kj::READY_NOW;
      return churn_in_turn(end);
    });
  }

  capnp::EzRpcClient client_;
  Work::Client work_;
  std::int64_t made_ = 0;
};

}  // namespace
}  // namespace capnp_peer

int main(int argc, char** argv) {
  using capnp_peer::Load;
  if (argc == 3) {
    capnp::EzRpcServer server(kj::heap<capnp_peer::WorkServer>(), argv[2]);
    kj::NEVER_DONE.wait(server.getWaitScope());
  }
  if (argc != 4) return 2;
  const std::string_view job = argv[1];
  const bench::Clock::time_point end = bench::after_seconds(argv[2]);
  Load load(argv[3]);
  if (job == "churn") {
    std::cout << load.churn(end) << '\n';
  } else {
    const auto way = job == "add" ? &Load::add : job == "chain" ? &Load::chain : &Load::callback;
    bench::time_blocking_calls(std::bind_front(way, &load), 1, end);
  }
}
