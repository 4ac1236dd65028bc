// Methods of every threading kind that answer with their caller's tag, on objects with every kind
// of turn, which another thread keeps replacing.

#include <byname/async.hpp>
// After byname's header, which has the include that Asio 1.81 lacks.
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <map>
#include <thread>

#include "support/servers/objects/services.hpp"

namespace {

namespace asio = boost::asio;
using std::chrono::microseconds;

std::atomic<int> objects_alive = 0;

class Soaked {
 public:
  Soaked() { ++objects_alive; }
  ~Soaked() { --objects_alive; }

  /// The reply is a member, so a second call in the same turn would give someone the wrong tag.
  const std::string& plain(std::string_view tag, int delay, bool fails) {
    last_ = tag;
    stateless(tag, delay, fails);
    return last_;
  }

  std::string_view stateless(std::string_view tag, int delay, bool fails) const {
    if (delay > 0) std::this_thread::sleep_for(microseconds(delay));
    if (fails) throw std::invalid_argument(std::string(tag));
    return tag;
  }

  asio::awaitable<std::string> later(std::string_view tag, int delay, bool fails) {
    asio::steady_timer timer(co_await asio::this_coro::executor, microseconds(delay));
    co_await timer.async_wait(asio::use_awaitable);
    co_return plain(tag, 0, fails);
  }

  asio::awaitable<void> sink(std::string tag, byname::Sink<std::string> out) {
    while (true) co_await out.write(last_ = tag);
  }

  void writer(const std::string& tag, byname::Writer<std::string>& out) const {
    while (out.write(tag)) {
    }
  }

 private:
  std::string last_;
};

}  // namespace

int main(int argc, char** argv) {
  const auto quick = [](Soaked& self, std::string_view tag, int, bool fails) {
    return self.plain(tag, 0, fails);
  };
  const auto methods = byname::Class<Soaked>()
                           .def("plain", &Soaked::plain)
                           .def("concurrent", &Soaked::stateless, byname::concurrent)
                           .def("nonblocking", quick, byname::nonblocking)
                           .def("coroutine", &Soaked::later)
                           .def("inline_coroutine", &Soaked::later, byname::nonblocking)
                           .def("sink", &Soaked::sink)
                           .def("writer", &Soaked::writer, byname::concurrent);
  asio::thread_pool event_loop(1);
  const auto on_event_loop = [&](std::function<void()> work) {
    asio::post(event_loop, std::move(work));
  };
  const std::map<std::string, std::optional<byname::Turn>> turns{
      {"soak.Object", std::nullopt},
      {"soak.Pinned", byname::Turn::pinned()},
      {"soak.Looped", byname::Turn::on(on_event_loop)}};
  byname::Registry registry;
  for (const auto& [name, turn] : turns)
    registry.expose(name, std::make_shared<Soaked>(), methods, turn);
  registry.expose("soak.Census",
                  byname::Functions().def("objects", [] { return objects_alive.load(); }));
  objects::expose_services(registry);
  registry.expose("test.Looped", objects::one_maker(), byname::Turn::on(on_event_loop));
  const std::jthread replacer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      for (const auto& [name, turn] : turns) {
        registry.replace(name, std::make_shared<Soaked>(), methods, turn);
      }
    }
  });
  return byname::serve(registry, argc, argv);
}
