// A real grpc++ client that checks every answer:
//   grpc_load ADDRESS PATH SAMPLE CONNECTIONS IN_FLIGHT_EACH SECONDS [CALLS_A_SECOND]
// SAMPLE names the files of write_samples. With a rate, calls start at random times, and latency
// counts from when each was due. Prints the calls made, then median and p99 microseconds.

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <optional>
#include <random>
#include <sstream>

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

std::string read_file(const std::string& name) {
  return (std::ostringstream() << std::ifstream(name, std::ios::binary).rdbuf()).str();
}

struct Call {
  std::size_t connection = 0;
  Clock::time_point due;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
  grpc::ByteBuffer reply;
  grpc::Status status;
};

class Load {
 public:
  Load(const std::string& address, std::string path, const std::string& sample, int connections)
      : path_(std::move(path)),
        request_(read_file(sample + ".request")),
        expected_(read_file(sample + ".reply")) {
    for (int i = 0; i < connections; ++i) {
      grpc::ChannelArguments arguments;
      arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
      auto channel = CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
      channel->WaitForConnected(std::chrono::system_clock::now() + std::chrono::seconds(5));
      stubs_.emplace_back(channel);
    }
  }

  void run_closed(std::size_t in_flight, Clock::time_point end) {
    for (std::size_t i = 0; i < in_flight * stubs_.size(); ++i) start(i, Clock::now());
    while (in_flight_ > 0) {
      const auto connection = finish_one(true);
      if (Clock::now() < end) start(*connection, Clock::now());
    }
  }

  /// Polls rather than sleeps, so that calls start on time. All that are due start together, up to
  /// the limit on calls in flight.
  void run_paced(double rate, std::size_t in_flight, Clock::time_point end) {
    std::mt19937 random(1);
    std::exponential_distribution gap(rate);
    for (auto due = Clock::now(); due < end || in_flight_ > 0;) {
      for (const auto now = std::min(Clock::now(), end);
           due < now && in_flight_ < in_flight * stubs_.size();) {
        start(random(), due);
        due += std::chrono::duration_cast<Clock::duration>(Seconds(gap(random)));
      }
      while (finish_one(due >= end)) {
      }
    }
  }

  void print() {
    std::ranges::sort(micros_);
    const std::size_t calls = micros_.size();
    std::cout << calls << ' ' << micros_[calls / 2] << ' ' << micros_[calls * 99 / 100] << '\n';
  }

 private:
  void start(std::size_t connection, Clock::time_point due) {
    auto* call = new Call();
    call->connection = connection % stubs_.size();
    call->due = due;
    call->reader = stubs_[call->connection].PrepareUnaryCall(
        &call->context, path_, grpc::ByteBuffer(&request_, 1), &queue_);
    call->reader->StartCall();
    call->reader->Finish(&call->reply, &call->status, call);
    ++in_flight_;
  }

  std::optional<std::size_t> finish_one(bool wait) {
    void* tag = nullptr;
    bool ok = false;
    const auto limit = wait ? gpr_inf_future(GPR_CLOCK_MONOTONIC) : gpr_time_0(GPR_CLOCK_MONOTONIC);
    if (in_flight_ == 0 || queue_.AsyncNext(&tag, &ok, limit) != grpc::CompletionQueue::GOT_EVENT) {
      return std::nullopt;
    }
    const std::unique_ptr<Call> call(static_cast<Call*>(tag));
    micros_.push_back(Seconds(Clock::now() - call->due).count() * 1e6);
    --in_flight_;
    grpc::Slice bytes;
    if (!call->status.ok() || !call->reply.DumpToSingleSlice(&bytes).ok() ||
        !is_expected({bytes.begin(), bytes.end()})) {
      std::cerr << "wrong answer from " << path_ << ": " << call->status.error_message() << '\n';
      std::_Exit(1);
    }
    return call->connection;
  }

  /// Generated code writes a map's entries in any order.
  bool is_expected(const std::string& reply) const {
    if (reply == expected_) return true;
    std::array<int, 256> surplus{};
    for (const unsigned char byte : reply) ++surplus[byte];
    for (const unsigned char byte : expected_) --surplus[byte];
    return path_.ends_with("Counts") && surplus == decltype(surplus)();
  }

  const std::string path_;
  const grpc::Slice request_;
  const std::string expected_;
  std::vector<grpc::GenericStub> stubs_;
  grpc::CompletionQueue queue_;
  std::size_t in_flight_ = 0;
  std::vector<double> micros_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc < 7) return 2;
  Load load(argv[1], argv[2], argv[3], std::stoi(argv[4]));
  const auto end =
      Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds(std::stod(argv[6])));
  const std::size_t in_flight = std::stoul(argv[5]);
  argc > 7 ? load.run_paced(std::stod(argv[7]), in_flight, end) : load.run_closed(in_flight, end);
  load.print();
}
