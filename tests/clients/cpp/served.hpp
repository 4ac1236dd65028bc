#pragma once

#include <gmock/gmock.h>
#include <grpcpp/grpcpp.h>
#include <gtest/gtest.h>

#include <byname/async.hpp>
#include <byname/byname.hpp>
#include <byname/client.hpp>
#include <thread>

namespace client_test {

using namespace std::chrono_literals;
using byname::arg;
using byname::Client;
using byname::Code;
using byname::Future;
using testing::ElementsAre;
using testing::HasSubstr;

/// The object behind services whose methods are lambdas.
struct Stateless {};
using Methods = byname::Class<Stateless>;

/// A real server on a loopback port that stays the same over restarts, and a client of it.
class Served : public testing::Test {
 protected:
  Served() {
    start();
    client_ = connect();
  }
  ~Served() override {
    client_.reset();
    stop();
  }

  void start() {
    options_.listen = address_;
    options_.admin_listen = "";
    server_.emplace(registry_, options_);
    server_->start();
    address_ = server_->address();
  }
  /// Also call this before reading what methods wrote: TSan cannot see the order that gRPC gives.
  void stop() {
    if (server_) server_->stop();
    server_.reset();
  }

  /// Another client. With BYNAME_TEST_GRPC_CHANNEL set, it calls through grpc++.
  Client connect(const byname::ClientOptions& options = {}) const {
    if (std::getenv("BYNAME_TEST_GRPC_CHANNEL") == nullptr) return Client(address_, options);
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(options.max_reply_bytes);
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
    arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    return Client(
        grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments),
        options);
  }

  void expose(const Methods& methods) {
    registry_.expose("t.S", std::make_shared<Stateless>(), methods);
  }
  void replace(const Methods& methods) {
    registry_.replace("t.S", std::make_shared<Stateless>(), methods);
  }
  const Client& client() const { return *client_; }

  byname::Registry registry_;
  byname::Options options_;
  std::string address_ = "127.0.0.1:0";
  std::optional<byname::Server> server_;
  std::optional<Client> client_;
};

/// "CODE: text" of the `Error` that `action` throws.
inline std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const byname::Error& error) {
    return std::string(byname::code_name(error.code())) + ": " + error.what();
  }
  return "no failure";
}

inline bool eventually(const std::function<bool()>& holds) {
  for (int i = 0; i < 30'000 && !holds(); ++i) std::this_thread::sleep_for(1ms);
  return holds();
}

inline std::int64_t subtract(Stateless& /*object*/, std::int64_t a, std::int64_t b) {
  return a - b;
}

inline Methods subtraction() {
  return Methods().def("sub", &subtract, arg("a"), arg("b") = 1, byname::nonblocking);
}

}  // namespace client_test

/// A matcher on the failure of one expression.
#define EXPECT_FAILURE(expression, text) \
  EXPECT_THAT(client_test::failure_of([&] { (void)(expression); }), testing::HasSubstr(text))
