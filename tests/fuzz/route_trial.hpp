#pragma once

#include <byname/async.hpp>
#include <byname/call/budget/share.hpp>
#include <byname/call/http_route.hpp>
#include <byname/services/built_ins.hpp>

namespace byname::detail {

/// Gives requests to a protocol, on a lane that the fuzzer's own thread drives. Any body must get
/// exactly one ending, and leave nothing held.
class RouteTrial {
 public:
  struct Answer {
    int status = 0;
    std::string body;
    /// The headers that ended it, unless it was a whole response with a body.
    std::string trailers;

    bool operator==(const Answer&) const = default;
  };

  explicit RouteTrial(const HttpRoute& route) : route_(route) {
    const auto echo = [](std::string_view text) { return text; };
    registry_.expose("f.Echo", Functions()
                                   .def("one", echo, arg("text").number(1), concurrent, nonblocking)
                                   .def("many", echo_stream, concurrent, nonblocking));
    expose_built_ins(pipeline_);
  }

  /// The body comes in frames of `frame_size`. A header with no value is left out.
  Answer post(std::string_view path, std::initializer_list<Header> headers, std::string_view body,
              std::size_t frame_size) {
    auto origin = Origin::make(
        std::make_shared<const Peer>("", std::nullopt, std::make_shared<Share>(lane_.ledger())));
    for (const auto& [key, value] : headers) {
      if (!value.empty()) origin->metadata.add(key, value);
    }
    Recorder recorder;
    auto exchange = route_.open({lane_, web_, true, "POST", path, "", origin}, recorder);
    for (std::size_t at = 0; at < body.size() && recorder.endings == 0; at += frame_size) {
      exchange->on_data(body.substr(at, frame_size));
    }
    if (recorder.endings == 0) exchange->on_end();
    // A built-in method may be with a worker. One that never answers is libFuzzer's timeout.
    while (lane_.loop().run_round() == Rest::none || recorder.endings == 0) {
    }
    exchange.reset();
    lane_.loop().run_round();
    const LaneStats& stats = lane_.stats();
    if (recorder.endings != 1 || stats.calls_in_flight.get() != 0 || stats.held_bytes.get() != 0) {
      std::abort();
    }
    return recorder.answer;
  }

 private:
  struct Recorder final : Responder {
    Answer answer;
    int endings = 0;

    void respond(int status, std::span<const Header> headers, Buffer body) override {
      start(status, headers);
      finish(body.empty() ? headers : std::span<const Header>());
      send(std::move(body));
    }
    void start(int status, std::span<const Header> /*headers*/) override { answer.status = status; }
    void send(Buffer bytes) override { answer.body += bytes.view(); }
    void finish(std::span<const Header> trailers) override {
      ++endings;
      for (const auto& [key, value] : trailers) answer.trailers.append(key).append(value);
    }
    void pause_request() override {}
    void resume_request() override {}
  };

  static boost::asio::awaitable<void> echo_stream(Source<std::string> in, Sink<std::string> out) {
    while (const auto text = co_await in.read()) co_await out.write(*text);
  }

  static Options small_messages() {
    Options options;
    options.max_message_bytes = 2048;
    return options;
  }

  const HttpRoute& route_;
  Registry registry_;
  Pipeline pipeline_{detail::catalog_of(registry_), small_messages()};
  /// Any other lane would pass to a standby thread if this one were held up in a method.
  Lane lane_{pipeline_, {.takes_visits = true}};
  WebAccess web_;
};

}  // namespace byname::detail
