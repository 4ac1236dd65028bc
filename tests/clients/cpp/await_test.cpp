#include <byname/client/await.hpp>
// Keep this order.
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <future>

#include "served.hpp"

namespace client_test {
namespace {

namespace asio = boost::asio;
using asio::awaitable;

/// Converts one way only, so the client cannot keep a copy of it.
struct Shouted {
  std::string text;
};

/// Comes back from the wire changed, so a copy of it would be no true one.
struct Initial {
  std::string text;
};

struct Phrase {
  std::string_view text;
  std::vector<std::string_view> more;
};
BOOST_DESCRIBE_STRUCT(Phrase, (), (text, more))

}  // namespace
}  // namespace client_test

template <>
struct byname::Convert<client_test::Shouted> {
  static std::string to_wire(const client_test::Shouted& word) { return word.text + '!'; }
};

template <>
struct byname::Convert<client_test::Initial> {
  static std::string to_wire(const client_test::Initial& word) { return word.text; }
  static client_test::Initial from_wire(const std::string& text) { return {text.substr(0, 1)}; }
};

namespace client_test {
namespace {

class Awaits : public Served {
 protected:
  Awaits() {
    const auto hold = [this](Stateless&, byname::Context& context) {
      had_deadline_ = context.deadline().has_value();
      ++held_;
      eventually([&] { return context.stop_token().stop_requested(); });
      --held_;
    };
    const auto echo = [](Stateless&, byname::Source<int> in,
                         byname::Sink<int> out) -> awaitable<void> {
      while (const auto item = co_await in.read()) co_await out.write(*item);
    };
    const auto sum = [](Stateless&, byname::Source<int> in) -> awaitable<int> {
      int total = 0;
      while (const auto item = co_await in.read()) total += *item;
      co_return total;
    };
    const auto count = [this](Stateless&, int to, byname::Writer<int>& out) {
      if (to < 0) throw byname::Error(Code::out_of_range, "backwards");
      ++held_;
      for (int n = 0; n < to && out.write(n);) ++n;
      --held_;
    };
    const auto join = [](Stateless&, const Phrase& phrase, const std::string& end) {
      return std::string(phrase.text) + std::string(phrase.more.at(0)) + end;
    };
    expose(subtraction()
               .def("hold", hold, byname::concurrent)
               .def("echo", echo)
               .def("sum", sum)
               .def("count", count, arg("to"))
               .def("join", join, arg("phrase"), arg("end")));
  }

  /// Runs a coroutine to its end on this thread, and throws what it does.
  void run(const std::function<awaitable<void>()>& body) {
    asio::co_spawn(io_, body(), [](const std::exception_ptr& thrown) {
      if (thrown) std::rethrow_exception(thrown);
    });
    io_.restart();
    io_.run();
  }

  static awaitable<void> until(std::function<bool()> holds) {
    asio::steady_timer timer(co_await asio::this_coro::executor);
    while (!holds()) {
      timer.expires_after(1ms);
      co_await timer.async_wait(asio::use_awaitable);
    }
  }

  bool holds(int count) {
    return eventually([&] { return held_ == count; });
  }

  asio::io_context io_;
  std::atomic<int> held_ = 0;
  std::atomic<bool> had_deadline_ = false;
};

TEST_F(Awaits, ACallGivesItsResultOrThrowsOnTheCoroutinesThread) {
  const auto sub = client().resolve<int(int, int)>("t.S.sub");
  const std::thread::id here = std::this_thread::get_id();
  EXPECT_FAILURE(run([&]() -> awaitable<void> {
                   EXPECT_EQ(co_await client().call_async<int>("t.S.sub", 5), 4);
                   co_await client().with({.timeout = 1h}).call_async("t.S.sub", 5);
                   Future<int> earlier = sub.async(9, 2);
                   EXPECT_EQ(co_await sub.async(7, 2), 5);
                   EXPECT_EQ(co_await std::move(earlier), 7);
                   EXPECT_EQ(std::this_thread::get_id(), here);
                   co_await client().call_async<int>("t.S.missing");
                 }),
                 "UNIMPLEMENTED: unknown method");
}

TEST_F(Awaits, NeitherConnectingNorResolvingHoldsTheThread) {
  stop();
  const Client patient = connect({.wait_for_server = 1min});
  run([&]() -> awaitable<void> {
    std::string text = "to be";
    Future<std::string> joined =
        patient.call_async<std::string>("t.S.join", Phrase{text, {text}}, text.c_str());
    text = "later";
    // Only this thread can bring the server back.
    asio::post(io_, [this] { start(); });
    EXPECT_EQ(co_await std::move(joined), "to beto beto be");
  });
}

TEST_F(Awaits, AnArgumentThatCannotBeKeptIsSentAllTheSame) {
  auto joined = client().call_async<std::string>("t.S.join", Phrase{"a", {"b"}}, Shouted{"c"});
  EXPECT_EQ(joined.get(), "abc!");
  joined = client().call_async<std::string>("t.S.join", Phrase{"a", {"b"}}, Initial{"cd"});
  EXPECT_EQ(joined.get(), "abcd");
}

TEST_F(Awaits, CancellingTheCoroutineStopsTheMethod) {
  using asio::experimental::awaitable_operators::operator||;
  run([&]() -> awaitable<void> {
    const auto first = co_await (client().call_async("t.S.hold")(asio::use_awaitable) ||
                                 until([this] { return held_ == 1; }));
    EXPECT_EQ(first.index(), 1U);
  });
  EXPECT_TRUE(holds(0));
}

TEST_F(Awaits, DestroyingTheContextCancelsWhatItAwaited) {
  const auto wait = [&]() -> awaitable<void> { co_await client().call_async("t.S.hold"); };
  {
    asio::io_context brief;
    asio::co_spawn(brief, wait(), [](const std::exception_ptr&) { ADD_FAILURE(); });
    brief.poll();
    ASSERT_TRUE(holds(1));
  }
  EXPECT_TRUE(holds(0));
  EXPECT_EQ(client().call_async<int>("t.S.sub", 3).get(), 2);
}

TEST_F(Awaits, AMethodPassesItsDeadlineAndCancellationOn) {
  const Client onward = connect();
  const auto blocking = [&](Stateless&, byname::Context& context) {
    onward.with(context).call("t.S.hold");
  };
  const auto awaiting = [&](Stateless&, byname::Context& context) -> awaitable<void> {
    co_await onward.with(context).call_async("t.S.hold");
  };
  const auto streaming = [&](Stateless&, byname::Context& context) {
    for (auto counted = onward.with(context).stream<int>("t.S.count", INT32_MAX); counted.read();) {
    }
  };
  registry_.expose(
      "t.Front", std::make_shared<Stateless>(),
      Methods().def("blocking", blocking).def("awaiting", awaiting).def("streaming", streaming));
  for (const char* name : {"t.Front.blocking", "t.Front.awaiting", "t.Front.streaming"}) {
    SCOPED_TRACE(name);
    auto call = client().with({.timeout = 1h}).call_async(name);
    ASSERT_TRUE(holds(1));
    EXPECT_TRUE(had_deadline_.load());
    call.cancel();
    EXPECT_TRUE(holds(0));
  }
  stop();
}

TEST_F(Awaits, ACallWhoseTokenIsStoppedIsNeverSent) {
  std::stop_source source;
  const Client stoppable = client().with({.stop = source.get_token()});
  EXPECT_EQ(stoppable.call<int>("t.S.sub", 3), 2);
  source.request_stop();
  EXPECT_FAILURE(stoppable.call("t.S.hold"), "CANCELLED");
  EXPECT_FAILURE(stoppable.stream<int>("t.S.count", 1), "CANCELLED");
  EXPECT_FAILURE(stoppable.call_async("t.S.sub", 3).get(), "CANCELLED");
}

TEST_F(Awaits, CallsThatAreBeingResolvedKeepTheirOrderAndDelayNoDeadline) {
  const auto stale = client().resolve<int(int)>("t.S.sub");
  std::vector<int> seen;
  const auto note = [&](Stateless&, int a) { return seen.emplace_back(a); };
  replace(Methods().def("sub", note, arg("a")).def("other", note, arg("a")));
  auto refused = stale.async(0);
  EXPECT_EQ(refused.get(), 0);
  std::vector<Future<void>> calls;
  for (int n = 1; n < 6; ++n)
    calls.push_back(client().call_async(n % 2 ? "t.S.other" : "t.S.sub", n));
  for (auto& call : calls) call.get();
  stop();
  EXPECT_THAT(seen, ElementsAre(0, 1, 2, 3, 4, 5));

  const Client patient = connect({.wait_for_server = 1h});
  auto unresolved = patient.call_async("t.S.sub", 1);
  EXPECT_FALSE(patient.with({.timeout = 20ms}).call_async("t.S.other", 1).status().ok());
  EXPECT_FALSE(unresolved.ready());
}

TEST_F(Awaits, InterceptorsSeeEachCallOnceAndMayAddMetadata) {
  replace(subtraction()
              .def("tag",
                   [](Stateless&, byname::Context& context) {
                     return std::string(context.metadata("tag").value_or(""));
                   })
              .def("one", [](Stateless&, byname::Writer<int>& out) { out.write(1); }));
  std::vector<std::string> log;
  const byname::ClientInterceptor note = [&](std::string_view method, byname::Metadata& metadata) {
    if (method == "t.S.sub") throw byname::Error(Code::permission_denied, "not that one");
    metadata.emplace_back("Tag", method);
    return [&log, name = std::string(method)](const byname::Status& outcome) {
      log.push_back(name + ' ' + std::string(byname::code_name(outcome.code())));
    };
  };
  const Client watched = connect({.interceptors = {note}});
  EXPECT_EQ(watched.call_async<std::string>("t.S.tag").get(), "t.S.tag");
  EXPECT_EQ(watched.call<std::string>("t.S.tag"), "t.S.tag");
  EXPECT_FAILURE(watched.call("t.S.sub", 1), "not that one");
  EXPECT_FAILURE(watched.call("t.S.no"), "UNIMPLEMENTED");
  EXPECT_EQ(std::ranges::distance(watched.stream<int>("t.S.one")), 1);
  watched.stream<int>("t.S.one");
  EXPECT_THAT(log, ElementsAre("t.S.tag OK", "t.S.tag OK", "t.S.no UNIMPLEMENTED", "t.S.one OK",
                               "t.S.one CANCELLED"));
}

using AwaitedStreams = Awaits;

TEST_F(AwaitedStreams, RepliesAreReadOneByOneUntilTheEndOrTheFailure) {
  EXPECT_FAILURE(run([&]() -> awaitable<void> {
                   // More than the stream's credit.
                   constexpr int count = 50'000;
                   auto counted = client().stream_async<int>("t.S.count", count);
                   int next = 0;
                   while (const auto item = co_await counted.read()) next += *item == next;
                   EXPECT_EQ(next, count);
                   auto failing = client().stream_async<int>("t.S.count", -1);
                   co_await failing.read();
                 }),
                 "OUT_OF_RANGE: backwards");
  EXPECT_FAILURE(client().stream_async<int>("t.S.sub", 1).read().get(), "use call()");
}

TEST_F(AwaitedStreams, ItemsAreWrittenBeforeTheMethodIsEvenResolved) {
  run([&]() -> awaitable<void> {
    auto sum = client().open_async<int, int>("t.S.sum");
    for (int n = 1; n <= 100; ++n) EXPECT_TRUE(co_await sum.write(n));
    EXPECT_EQ(co_await sum.finish(), 5050);
    EXPECT_FALSE(co_await sum.write(1));

    auto echo = client().open_async<int, int>("t.S.echo");
    co_await echo.write(7);
    EXPECT_EQ(co_await echo.read(), 7);
    echo.close();
    EXPECT_EQ(co_await echo.read(), std::nullopt);
  });
}

TEST_F(AwaitedStreams, CancellingAReadOrDroppingTheStreamCancelsTheCall) {
  auto echo = client().open_async<int, int>("t.S.echo");
  auto read = echo.read();
  EXPECT_FAILURE(echo.read().get(), "the stream's last read has yet to end");
  read.cancel();
  EXPECT_FAILURE(read.get(), "CANCELLED");
  {
    auto endless = client().stream_async<int>("t.S.count", INT32_MAX);
    EXPECT_EQ(endless.read().get(), 0);
  }
  EXPECT_TRUE(holds(0));
}

}  // namespace
}  // namespace client_test
