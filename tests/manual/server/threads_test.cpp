// The examples of docs/threads.md, and that of docs/objects.md which numbers.cpp does not serve.

#include <future>
#include <thread>

#include "answers.hpp"

namespace threads {

struct Header {
  std::string title;
};

struct Document {
  Header& header() { return front; }
  Header front;
};

}  // namespace threads

template <>
struct byname::Describe<threads::Header> {
  static void describe(Object<threads::Header>& type) {
    type.property("title", &threads::Header::title);
  }
};

template <>
struct byname::Describe<threads::Document> {
  static void describe(Object<threads::Document>& type) {
    using threads::Document, threads::Header;
#include <manual/objects/borrowed.inc>
  }
};

namespace threads {

TEST(ObjectsPage, ABorrowedObjectIsTheMakersOwn) {
  auto document = std::make_shared<Document>();
  byname::Registry registry;
  registry.expose("t.S", byname::Functions().def("open", [document] { return document; }));
  const byname::TestServer server(registry);
  const auto opened = server.client().call<byname::Remote>("t.S.open");
  opened.call<byname::Remote>("header").call("set_title", "Minutes");
  EXPECT_EQ(document->front.title, "Minutes");
}

TEST(ThreadsPage, APlainCounterLosesNothing) {
  byname::Registry registry;
#include <manual/threads/counter.inc>
  byname::Options options;
  options.io_threads = 3;
  const byname::TestServer server(registry, options);
  std::vector<std::jthread> callers;
  for (int i = 0; i < 4; ++i) {
    callers.emplace_back([client = server.client()] {
      for (int n = 0; n < 50; ++n) client.call("demo.Counter.add", 1);
    });
  }
  callers.clear();
  EXPECT_EQ(answer(server.client(), "demo.Counter.add", "[0]"), "200");
}

TEST(ThreadsPage, OnlyAConcurrentMethodRunsWhileTheTurnIsHeld) {
  struct Index {
    std::string search() const { return "found"; }
    int size() const { return entries; }
    int entries = 0;
  };
  byname::Class<Index> methods;
#include <manual/threads/marks.inc>
  const auto index = std::make_shared<Index>();
  const byname::Turn turn;
  byname::Registry registry;
  registry.expose("t.Index", index, methods, turn);
  const byname::TestServer server(registry);

  std::unique_lock held(turn);
  auto size = server.client().call_async<int>("t.Index.size");
  EXPECT_EQ(answer(server.client(), "t.Index.search"), R"("found")");
  index->entries = 3;
  held.unlock();
  EXPECT_EQ(size.get(), 3);
}

/// Knows the thread that made it.
struct Device {
  bool is_at_home() const { return home == std::this_thread::get_id(); }
  std::thread::id home = std::this_thread::get_id();
};

byname::Class<Device> device_methods() {
  return byname::Class<Device>().def("is_at_home", &Device::is_at_home);
}

TEST(ThreadsPage, APinnedObjectIsCalledOnTheThreadThatMadeIt) {
  byname::Registry registry;
  const auto methods = device_methods();
#include <manual/threads/pinned.inc>
  EXPECT_EQ(answer(registry, "plant.Device.is_at_home"), "true");
  EXPECT_TRUE(registry.resolve("plant.Device.is_at_home").as<bool()>()());
}

TEST(ThreadsPage, AMethodRunsOnTheProgramsLoop) {
  struct {
    void post(std::function<void()> task) {
      std::call_once(once, [&] { first.set_value(std::move(task)); });
    }
    std::once_flag once;
    std::promise<std::function<void()>> first;
  } loop;
  const auto window = std::make_shared<Device>();
  const auto methods = device_methods();
  byname::Registry registry;
#include <manual/threads/on_loop.inc>
  const byname::TestServer server(registry);
  auto is_at_home = server.client().call_async<bool>("ui.Window.is_at_home");
  loop.first.get_future().get()();
  EXPECT_TRUE(is_at_home.get());
}

TEST(ThreadsPage, TheProgramTakesATurnThatObjectsShare) {
  struct Purse {
    int balance = 5;
  };
  const auto savings = std::make_shared<Purse>();
  const auto current = std::make_shared<Purse>();
  const auto methods = byname::Class<Purse>().property("balance", &Purse::balance);
  byname::Registry registry;
#include <manual/threads/shared_turn.inc>
  EXPECT_EQ(answer(registry, "bank.Savings.get_balance"), "10");
  EXPECT_EQ(answer(registry, "bank.Current.get_balance"), "0");
}

}  // namespace threads
