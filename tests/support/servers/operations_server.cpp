// The services that the tests of access, limits, logs and restarts call.

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <byname/async.hpp>
#include <byname/byname.hpp>
// After byname's header, which has the include that Asio 1.81 lacks.
#include <boost/asio/steady_timer.hpp>
#include <thread>

#include "process_service.hpp"

namespace {

namespace asio = boost::asio;
using byname::arg;
using byname::concurrent;
using byname::nonblocking;
using byname::role;

struct Plain {};

std::string whoami(Plain& /*self*/, byname::Context& context) {
  const byname::Caller* caller = context.caller();
  if (caller == nullptr) return "nobody";
  std::string text = caller->name;
  for (const std::string& held : caller->roles) text += ' ' + held;
  return text;
}

std::vector<std::string> metadata_keys(Plain& /*self*/, byname::Context& context) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : context.metadata()) keys.emplace_back(key);
  return keys;
}

/// Returns how much padding came.
std::uint64_t nap(Plain& /*self*/, std::uint32_t millis, std::string_view padding) {
  std::this_thread::sleep_for(std::chrono::milliseconds(millis));
  return padding.size();
}

/// Blocks for as long as the test holds its lock on the file.
void wait_at(Plain& /*self*/, const std::string& gate) {
  const int file = open(gate.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw std::system_error(errno, std::generic_category(), gate);
  while (flock(file, LOCK_SH) != 0 && errno == EINTR) {
  }
  close(file);
}

asio::awaitable<void> tick(Plain& /*self*/, std::uint32_t size, std::uint32_t millis,
                           byname::Sink<std::string> out) {
  asio::steady_timer timer(co_await asio::this_coro::executor);
  for (const std::string item(size, 'x');;) {
    co_await out.write(item);
    timer.expires_after(std::chrono::milliseconds(millis));
    co_await timer.async_wait(asio::use_awaitable);
  }
}

std::int64_t add(Plain& /*self*/, std::int64_t a, std::int64_t b) { return a + b; }
std::string echo(Plain& /*self*/, std::string text) { return text; }
std::string fill(Plain& /*self*/, std::uint32_t size) { return std::string(size, 'x'); }
void crash(Plain& /*self*/, const std::string& text) { throw std::runtime_error(text); }

}  // namespace

int main(int argc, char** argv) {
  using Methods = byname::Class<Plain>;
  const auto size = arg("size") = 1;
  const auto millis = arg("millis") = 10;
  const auto padding = arg("padding") = "";
  byname::Registry registry;
  registry.expose("ops.Desk", std::make_shared<Plain>(),
                  Methods()
                      .def("whoami", &whoami, concurrent, nonblocking)
                      .def("metadata_keys", &metadata_keys)
                      .def("add", &add, arg("a"), arg("b"))
                      .def("echo", &echo, arg("text"))
                      .def("fill", &fill, size, concurrent, nonblocking)
                      .def("crash", &crash, arg("text"))
                      .def("tick", &tick, size, millis, concurrent)
                      .def("shutter", &whoami, role("admin"))
                      .def("audit", &tick, size, millis, concurrent, role("admin")));
  registry.expose(
      "ops.Vault", std::make_shared<Plain>(),
      Methods().require(role("admin")).def("unlock", &whoami).def("empty", &whoami, role("owner")));
  registry.expose(
      "ops.Serial", std::make_shared<Plain>(),
      Methods().def("nap", &nap, millis, padding).def("wait_at", &wait_at, arg("gate")));
  registry.expose("ops.Parallel", std::make_shared<Plain>(),
                  Methods()
                      .def("nap", &nap, millis, padding, concurrent)
                      .def("wait_at", &wait_at, arg("gate"), concurrent));
  expose_process(registry);
  return byname::serve(registry, argc, argv);
}
