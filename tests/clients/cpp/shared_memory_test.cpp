#include <random>

#include "served.hpp"

namespace client_test {
namespace {

class SharedMemory : public Served {
 protected:
  SharedMemory() {
    stop();
    address_ = "unix:" + path_;
    start();
    const auto echo = [](Stateless&, std::string text) { return text; };
    const auto flood = [](Stateless&, int items, byname::Writer<std::string>& out) {
      for (int n = 0; n < items && out.write(std::string(50'000, 'x'));) ++n;
    };
    expose(subtraction()
               .def("echo", echo, arg("text"), byname::concurrent)
               .def("flood", flood, arg("items"), byname::concurrent));
  }

  const std::string path_ = testing::TempDir() + "byname-rings-" + std::to_string(getpid());
  const Client shared_{"shm:" + path_};
};

TEST_F(SharedMemory, CarriesCallsBatchesAndStreams) {
  EXPECT_EQ(shared_.call<int>("t.S.sub", 3), 2);
  EXPECT_EQ(shared_.call_async<int>("t.S.sub", 4).get(), 3);
  auto stream = shared_.stream<std::string>("t.S.flood", 100);
  EXPECT_EQ(shared_.call<int>("t.S.sub", 5), 4);
  EXPECT_EQ(std::ranges::distance(stream), 100);
  EXPECT_FAILURE(Client("shm:"), "a path of 1 to 107 bytes after shm:");
}

// A lost wake-up would show as a deadline that passes.
TEST_F(SharedMemory, NoWakeUpIsLostBetweenThreadsWhateverTheSizesAndPauses) {
  const Client other("shm:" + path_);
  std::vector<std::jthread> callers;
  for (unsigned seed = 0; seed < 5; ++seed) {
    callers.emplace_back([seed, own = (seed < 4 ? shared_ : other).with({.timeout = 20s})] {
      std::mt19937 random(seed);
      for (int call = 0; call < 200; ++call) {
        const std::string text(random() % (1U << random() % 21), static_cast<char>('a' + seed));
        ASSERT_TRUE(own.call<std::string>("t.S.echo", text) == text);
        if (random() % 16 == 0) {
          auto stream = own.stream<std::string>("t.S.flood", 8);
          ASSERT_EQ(std::ranges::distance(stream), 8);
        }
        if (random() % 4 == 0) std::this_thread::sleep_for(random() % 200 * 1us);
      }
    });
  }
}

TEST_F(SharedMemory, AClientGetsNewMemoryFromARestartedServer) {
  EXPECT_EQ(shared_.call<int>("t.S.sub", 3), 2);
  stop();
  start();
  EXPECT_EQ(shared_.call<int>("t.S.sub", 4), 3);
}

TEST_F(SharedMemory, ABusyClientKeepsNoOtherWaiting) {
  std::atomic<int> calls = 0;
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) calls += shared_.call<int>("t.S.sub", 2);
  });
  ASSERT_TRUE(eventually([&] { return calls > 500; }));
  for (const char* scheme : {"unix:", "shm:"}) {
    const Client late = Client(scheme + path_).with({.timeout = 20s});
    for (int call = 0; call < 200; ++call) ASSERT_EQ(late.call<int>("t.S.sub", call), call - 1);
  }
}

}  // namespace
}  // namespace client_test
