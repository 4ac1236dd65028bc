// gRPC framing: any request body gets exactly one ending, and the same answer however its bytes
// are split into frames.

#include <byname/async.hpp>
#include <byname/call/budget/share.hpp>
#include <byname/grpc/grpc_exchange.hpp>

namespace byname::detail {
namespace {

class Recorder final : public Responder {
 public:
  std::string transcript;
  int endings = 0;

  void respond(int /*status*/, std::span<const Header> headers, Buffer /*body*/) override {
    finish(headers);
  }
  void start(int /*status*/, std::span<const Header> /*headers*/) override {}
  void send(Buffer bytes) override { transcript += bytes.view(); }
  void finish(std::span<const Header> trailers) override {
    ++endings;
    for (const auto& [key, value] : trailers) transcript.append(key).append(value);
  }
  void pause_request() override {}
  void resume_request() override {}
};

boost::asio::awaitable<void> echo_stream(Source<std::string> in, Sink<std::string> out) {
  while (const auto text = co_await in.read()) co_await out.write(*text);
}

/// A lane that the fuzzer's own thread drives.
class Bench {
 public:
  Bench() {
    const auto echo = [](std::string_view text) { return text; };
    registry_.expose("f.Echo", Functions()
                                   .def("one", echo, arg("text").number(1), concurrent, nonblocking)
                                   .def("many", echo_stream, concurrent, nonblocking));
  }

  std::string answer(std::uint8_t choices, std::string_view body, std::size_t frame_size) {
    auto origin = Origin::make(
        std::make_shared<const Peer>("", std::nullopt, std::make_shared<Share>(lane_.ledger())));
    if ((choices & 1U) != 0) origin->metadata.add("grpc-encoding", "gzip");
    if ((choices & 2U) != 0) origin->metadata.add("byname-format", "json");
    const std::string_view path = (choices & 4U) != 0 ? "/f.Echo/many" : "/f.Echo/one";
    Recorder recorder;
    auto exchange = grpc_route.open({lane_, web_, true, "POST", path, "", origin}, recorder);
    for (std::size_t at = 0; at < body.size() && recorder.endings == 0; at += frame_size) {
      exchange->on_data(body.substr(at, frame_size));
    }
    if (recorder.endings == 0) exchange->on_end();
    while (lane_.loop().run_round() == Rest::none) {
    }
    exchange.reset();
    lane_.loop().run_round();
    const LaneStats& stats = lane_.stats();
    if (recorder.endings != 1 || stats.calls_in_flight.get() != 0 || stats.held_bytes.get() != 0) {
      std::abort();
    }
    return recorder.transcript;
  }

 private:
  static Options small_messages() {
    Options options;
    options.max_message_bytes = 2048;
    return options;
  }

  Registry registry_;
  Pipeline pipeline_{detail::catalog_of(registry_), small_messages()};
  Lane lane_{pipeline_};
  WebAccess web_;
};

}  // namespace
}  // namespace byname::detail

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  static auto& bench = *new byname::detail::Bench();
  const std::string_view body(reinterpret_cast<const char*>(data) + 2, size - 2);
  if (bench.answer(data[0], body, size) != bench.answer(data[0], body, data[1] + 1)) std::abort();
  return 0;
}
