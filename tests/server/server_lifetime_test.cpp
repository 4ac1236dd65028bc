// Servers whose objects have turns of each kind, called over a socket.

#include <gmock/gmock.h>

#include <byname/async.hpp>
#include <byname/byname.hpp>
#include <byname/dispatch/detail/catalog.hpp>
#include <byname/execution/turn_queue.hpp>
#include <future>
#include <thread>
// After byname's headers, which have the include that Asio 1.81 lacks.
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

namespace byname {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

/// One JSON request over HTTP/1.0.
class WebCall {
 public:
  WebCall(const Server& server, const std::string& path, const std::string& body = "[]")
      : stream_("127.0.0.1", server.address().substr(server.address().rfind(':') + 1)) {
    stream_ << "POST " << path << " HTTP/1.0\r\ncontent-type: application/json\r\n"
            << "content-length: " << body.size() << "\r\n\r\n"
            << body << std::flush;
  }

  std::string reply() {
    const std::string all(std::istreambuf_iterator<char>(stream_), {});
    return all.substr(all.find("\r\n\r\n") + 4);
  }

 private:
  asio::ip::tcp::iostream stream_;
};

class ServerLifetime : public testing::Test {
 protected:
  void start(Options::Duration grace) {
    Options options;
    options.listen = "127.0.0.1:0";
    options.admin_listen = "";
    options.grace = grace;
    server_.emplace(registry_, options).start();
  }

  static void wait_for(const std::function<bool()>& condition) {
    while (!condition()) std::this_thread::sleep_for(1ms);
  }

  asio::io_context loop_;
  const asio::executor_work_guard<asio::io_context::executor_type> work_{loop_.get_executor()};
  const Turn on_loop_ =
      Turn::on([this](std::function<void()> work) { asio::post(loop_, std::move(work)); });
  Registry registry_;
  std::optional<Server> server_;
};

TEST_F(ServerLifetime, EndsThoughACallWaitsForALoopThatHasEnded) {
  bool ran = false;
  registry_.expose("t.F", Functions().def("f", [&ran] { ran = true; }), on_loop_);
  start(20ms);
  const WebCall call(*server_, "/rpc/t.F.f");
  wait_for([this] { return detail::queue_of(on_loop_)->depth() == 1; });
  server_.reset();
  loop_.poll();
  EXPECT_FALSE(ran);
}

TEST_F(ServerLifetime, GivesNoGraceToACancelledCallOnALoopThatHasEnded) {
  registry_.expose("t.F", Functions().def("f", [] {}), on_loop_);
  start(1h);
  {
    const WebCall call(*server_, "/rpc/byname.v1.Dispatcher.Call",
                       R"({"name":"t.F.f","json":"[]","timeout_micros":200000})");
    wait_for([this] { return detail::queue_of(on_loop_)->depth() == 1; });
  }
  EXPECT_TRUE(server_->stop());
}

TEST_F(ServerLifetime, UnwindsACoroutineWhoseLoopHasEnded) {
  std::weak_ptr<int> local;
  const auto nap = [&local]() -> asio::awaitable<void> {
    const auto held = std::make_shared<int>();
    local = held;
    asio::steady_timer timer(co_await asio::this_coro::executor, 1h);
    co_await timer.async_wait(asio::use_awaitable);
  };
  registry_.expose("t.F", Functions().def("nap", nap), on_loop_);
  start(20ms);
  const WebCall call(*server_, "/rpc/t.F.nap");
  while (local.expired()) loop_.run_one();
  server_.reset();
  EXPECT_TRUE(local.expired());
}

TEST_F(ServerLifetime, StopReturnsAtOnceFromAPinnedMethod) {
  registry_.expose("t.F", Functions().def("stop", [this] { return server_->stop(); }),
                   Turn::pinned());
  start(1h);
  EXPECT_THAT(WebCall(*server_, "/rpc/t.F.stop").reply(), testing::StartsWith("false"));
}

TEST_F(ServerLifetime, StopReturnsAtOnceFromAPinnedMethodThatAnotherCalls) {
  registry_.expose("t.F", Functions().def("stop", [this] { return server_->stop(); }),
                   Turn::pinned());
  registry_.expose(
      "t.G", Functions().def("relay", [this] { return registry_.call("t.F.stop", {}).ok(); }));
  start(1h);
  EXPECT_THAT(WebCall(*server_, "/rpc/t.G.relay").reply(), testing::StartsWith("true"));
}

TEST_F(ServerLifetime, StopReturnsAtOnceFromAMethodOnALoop) {
  registry_.expose("t.F", Functions().def("stop", [this] { return server_->stop(); }), on_loop_);
  start(1h);
  WebCall call(*server_, "/rpc/t.F.stop");
  loop_.run_one();
  EXPECT_THAT(call.reply(), testing::StartsWith("false"));
}

struct Diary {
  void note(int entry) {
    entries.push_back(entry);
    threads.push_back(std::this_thread::get_id());
  }
  asio::awaitable<void> note_later(int entry) {
    co_await asio::post(co_await asio::this_coro::executor, asio::use_awaitable);
    note(entry);
  }

  std::vector<int> entries;
  std::vector<std::thread::id> threads;
};

TEST_F(ServerLifetime, CallsThatWaitedForAFactoryRunInOrderOnItsObjectsTurn) {
  auto diary = std::make_shared<Diary>();
  const auto methods = Class<Diary>().def("note", &Diary::note).def("later", &Diary::note_later);
  const Turn pinned = Turn::pinned();
  int attempts = 0;
  const auto factory = [&] {
    if (++attempts == 1) throw Error(Code::unavailable, "not yet");
    return diary;
  };
  registry_.expose("t.Direct", diary, methods, pinned);
  registry_.expose("t.Lazy", factory, methods);
  start(1h);
  std::string batch;
  for (int entry = 0; entry < 6; ++entry) {
    batch += std::string(entry == 0 ? "[" : ",") + R"({"jsonrpc":"2.0","id":1,"method":"t.Lazy.)" +
             (entry < 5 ? "note" : "later") + R"(","params":[)" + std::to_string(entry) + "]}";
  }
  EXPECT_THAT(WebCall(*server_, "/rpc", batch + ']').reply(), testing::HasSubstr("not yet"));
  pinned.run([&] {
    EXPECT_EQ(attempts, 2);
    EXPECT_THAT(diary->entries, testing::ElementsAre(1, 2, 3, 4, 5));
    EXPECT_THAT(diary->threads, testing::Each(std::this_thread::get_id()));
  });
}

TEST_F(ServerLifetime, AProgramCanTakeOverABuiltInNameThatHasBeenCalled) {
  start(1h);
  const std::string check = "/rpc/grpc.health.v1.Health.Check";
  for (int lane = 0; lane < 4; ++lane) {
    EXPECT_THAT(WebCall(*server_, check).reply(), testing::HasSubstr("SERVING"));
  }
  registry_.expose("grpc.health.v1.Health", Functions().def("Check", [] { return 7; }));
  EXPECT_THAT(WebCall(*server_, check).reply(), testing::StartsWith("7"));
}

}  // namespace
}  // namespace byname
