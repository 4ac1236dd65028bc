// A server with every hook set. A call's metadata says what its hooks are to do, and what they did
// is kept under the call's "key". With --grpc-host its services are on a grpc++ server.

#include <prometheus/counter.h>
#include <prometheus/registry.h>

#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <byname/async.hpp>
#include <iostream>
#include <map>
#include <sstream>
#include <thread>

#include "support/hosting_server.hpp"

namespace sql {

struct SqlInfo {
  std::int32_t code = 0;
  std::string table;
};
BOOST_DESCRIBE_STRUCT(SqlInfo, (), (code, table))

enum class Level { low, high };
BOOST_DESCRIBE_ENUM(Level, low, high)

struct Hint {
  std::string text;
};
BOOST_DESCRIBE_STRUCT(Hint, (), (text))

struct Report {
  Level level = Level::low;
  std::vector<Hint> hints;
};
BOOST_DESCRIBE_STRUCT(Report, (), (level, hints))

struct Row {
  std::int64_t id = 0;
};
BOOST_DESCRIBE_STRUCT(Row, (), (id))

struct View {
  std::string_view text;
};
BOOST_DESCRIBE_STRUCT(View, (), (text))

struct Failure {
  std::int32_t code;
};

}  // namespace sql

namespace {

using boost::asio::awaitable;
using byname::arg;
using byname::Code;
using byname::Context;
using byname::Error;
using byname::Status;

class Journal {
 public:
  void note(std::string_view key, std::string event) {
    const std::lock_guard lock(mutex_);
    events_[std::string(key)].push_back(std::move(event));
  }
  void note(const Context& call, std::string event) {
    if (const auto key = call.metadata("key")) note(*key, std::move(event));
  }
  std::vector<std::string> read(const std::string& key) {
    const std::lock_guard lock(mutex_);
    return events_[key];
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::vector<std::string>> events_;
} journal;

struct Trail {
  std::string names;
};
thread_local std::string scope_names;

std::shared_ptr<void> enter_scope(const std::string& name) {
  scope_names += name;
  return {&scope_names, [](std::string* names) { names->pop_back(); }};
}

byname::Interceptor interceptor(const std::string& name) {
  const auto before = [name](Context& call, byname::Value arguments) -> Status {
    journal.note(call, name + " before " + std::string(call.method()));
    call.local<Trail>().names += name;
    call.add_thread_scope([name] { return enter_scope(name); });
    const std::string_view order = call.metadata(name).value_or("");
    if (order == "throw") throw std::runtime_error("a secret");
    if (order == "shorten") return arguments.field("text")->set_string("short");
    if (order != "refuse") return {};
    call.add_trailer("retry-after", "3");
    return Error(Code::resource_exhausted, "slow down").detail(sql::Hint{"wait"});
  };
  const auto after = [name](Context& call, const Status& outcome) {
    const auto info = outcome.detail<sql::SqlInfo>();
    journal.note(call, name + " after " + std::string(byname::code_name(outcome.code())) +
                           (info ? " " + info->table : ""));
    if (call.metadata(name) == "throw later") throw std::runtime_error("too late");
    call.add_trailer("seen-by-" + name, "yes");
  };
  return {before, after};
}

/// A token is "NAME MILLISECONDS ROLE...", with 0 for no expiry, and is noted under its name.
std::optional<byname::Caller> authenticate(const byname::Credentials& sent) {
  std::istringstream words(std::string(sent.token().value_or("")));
  byname::Caller caller;
  std::int64_t lifetime = 0;
  if (!(words >> caller.name >> lifetime)) return std::nullopt;
  journal.note(caller.name, "verified");
  if (caller.name == "throw") throw std::runtime_error("a secret");
  if (caller.name == "banned" || !journal.read(caller.name + " banned").empty()) {
    throw Error(Code::permission_denied, "banned").detail(sql::Hint{"ask an admin"});
  }
  for (std::string role; words >> role;) caller.roles.push_back(role);
  if (lifetime != 0) {
    caller.expires = std::chrono::system_clock::now() + std::chrono::milliseconds(lifetime);
  }
  if (const auto tenant = sent.metadata.find("Tenant")) caller.name += "@" + std::string(*tenant);
  if (std::ranges::count(caller.roles, "walker") > 0) {
    for (const auto& [key, value] : sent.metadata) {
      if (key == "suffix") caller.name += value;
    }
  }
  return caller;
}

awaitable<void> pause_briefly() {
  boost::asio::steady_timer timer(co_await boost::asio::this_coro::executor,
                                  std::chrono::milliseconds(2));
  co_await timer.async_wait(boost::asio::use_awaitable);
}

void wait_for_go(Context& call) {
  journal.note(call, "ran");
  const std::string go = std::string(*call.metadata("key")) + " go";
  while (journal.read(go).empty()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  journal.note(call, "returned");
}

byname::Functions failures() {
  return byname::Functions()
      .def(
          "fail", [](std::int32_t code) { throw sql::Failure{code}; }, arg("code"))
      .def("report",
           []() -> byname::Result<int> {
             return Error(Code::not_found, "no").detail(sql::Report{sql::Level::high, {{"a"}}});
           })
      .def(
          "fail_with",
          [](Context& call, const std::string& text, const std::vector<std::size_t>& sizes,
             std::size_t trailer) {
            call.add_trailer("filler", std::string(trailer, 't'));
            Error error(Code::aborted, text);
            for (const std::size_t size : sizes) error.detail(sql::Hint{std::string(size, 'x')});
            throw Error(error);
          },
          arg("text"), arg("sizes"), arg("trailer"))
      .def("fail_at",
           [](std::int64_t id) { throw Error(Code::aborted, "no").detail(sql::Row{id}); })
      .def(
          "fail_badly",
          [](const std::string& text) {
            throw Error(Code::aborted, text)
                .detail(sql::View{"text"})
                .detail(sql::Hint{"\xFF"})
                .detail(sql::Hint{"kept"});
          },
          arg("text"))
      .def("fail_later",
           [](byname::Writer<int> out) {
             out.write(1);
             throw sql::Failure{7};
           })
      .translate<sql::Failure>([](const sql::Failure& failure) {
        return Error(Code::aborted, "constraint failed")
            .detail(sql::SqlInfo{failure.code, "users"})
            .detail(sql::Hint{"try again"});
      });
}

byname::Functions calls() {
  return byname::Functions()
      .def(
          "echo",
          [](Context& call, const std::string& text) {
            journal.note(call, "ran");
            return text;
          },
          arg("text"))
      .def("state", [](Context& call) { return call.local<Trail>().names + " " + scope_names; })
      .def("state_later",
           [](Context& call) -> awaitable<std::string> {
             const std::string first = scope_names;
             co_await pause_briefly();
             co_return call.local<Trail>().names + " " + first + " " + scope_names;
           })
      .def("outlast", &wait_for_go, byname::concurrent)
      .def("hold_turn", &wait_for_go)
      .def("sum",
           [](Context& call, byname::Source<int> in) -> awaitable<int> {
             journal.note(call, "ran");
             int sum = 0;
             while (const auto item = co_await in.read()) sum += *item;
             co_return sum;
           })
      .def("tick",
           [](byname::Sink<int> out) -> awaitable<void> {
             for (int count = 0;; ++count) {
               co_await out.write(count);
               co_await pause_briefly();
             }
           })
      .def("who", [](Context& call) { return call.caller() ? call.caller()->name : "nobody"; })
      .def("secret", [] { return 42; }, byname::role("admin"));
}

}  // namespace

int main(int argc, char** argv) {
  byname::Options options;
  const std::vector<std::string> words = options.parse(argc, argv);
  if (std::ranges::count(words, "--authenticate") > 0) options.authenticate = &authenticate;
  options.metrics = std::make_shared<prometheus::Registry>();
  auto& seen =
      prometheus::BuildCounter().Name("hooks_seen_total").Register(*options.metrics).Add({});
  options.interceptors = {interceptor("a"),
                          {.after = [&seen](Context&, const Status&) { seen.Increment(); }},
                          interceptor("b")};

  byname::Registry registry;
  registry.expose("hooks.Db", failures());
  registry.expose("hooks.Calls", calls());
  registry.expose(
      "hooks.Journal",
      byname::Functions()
          .def(
              "read", [](const std::string& key) { return journal.read(key); }, arg("key"))
          .def("note", [](const std::string& key) { journal.note(key, "set"); }, arg("key")));
  const auto expose_reload = [&](const std::function<void()>& reload) {
    registry.expose("hooks.Server", byname::Functions().def("reload", [reload] { reload(); }));
  };
  if (std::ranges::count(words, "--grpc-host") == 0) {
    return byname::serve(registry, options, [&](byname::Server& server) {
      expose_reload([&server] { server.reload(); });
      std::cout << "Fixture on " << server.address() << '\n';
    });
  }
  HostingServer hosting(registry, options);
  expose_reload([&hosting] { hosting.host.reauthenticate(); });
  byname::Registry nothing;
  return byname::serve(nothing, options, [&](byname::Server&) {
    std::cout << "Fixture on " << hosting.address() << '\n';
  });
}
