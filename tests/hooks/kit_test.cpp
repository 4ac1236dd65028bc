#include <gmock/gmock.h>

#include <byname/async.hpp>
#include <byname/testing.hpp>
#include <filesystem>

namespace kit_test {

struct Tally {
  int total = 0;
  int add(int amount) { return total += amount; }
};

}  // namespace kit_test

template <>
struct byname::Describe<kit_test::Tally> {
  static void describe(Object<kit_test::Tally>& type) {
    type.name("t.Tally");
    type.def("add", &kit_test::Tally::add, arg("amount"));
  }
};

namespace {

/// The `Error` that `action` throws, or success.
inline byname::Status outcome_of(const std::function<void()>& action) {
  try {
    action();
    return {};
  } catch (const byname::Error& error) {
    return error;
  }
}

class Kit : public testing::Test {
 protected:
  Kit() {
    registry_.expose("t.Kit", byname::Functions()
                                  .def("who",
                                       [](byname::Context& call) {
                                         return call.caller() ? call.caller()->name : "nobody";
                                       })
                                  .def("double_each",
                                       [](byname::Source<int> in,
                                          byname::Sink<int> out) -> boost::asio::awaitable<void> {
                                         while (const auto item = co_await in.read())
                                           co_await out.write(2 * *item);
                                       }));
  }

  static std::string who(const byname::Client& client) {
    return client.call<std::string>("t.Kit.who");
  }

  byname::Registry registry_;
};

TEST_F(Kit, EachClientIsItsOwnCaller) {
  byname::TestServer server(registry_);
  const byname::Client ann = server.client_as({"ann", {}});
  EXPECT_EQ(who(server.client_as({"bob", {}})), "bob");
  EXPECT_EQ(who(ann), "ann");
  EXPECT_EQ(who(server.client()), "nobody");
}

TEST_F(Kit, OtherClientsMeetTheProgramsOwnAuthenticate) {
  byname::Options options;
  options.authenticate = [](const byname::Credentials& sent) -> std::optional<byname::Caller> {
    if (sent.token() != "open sesame") return std::nullopt;
    return byname::Caller{"ali", {}};
  };
  byname::TestServer server(registry_, options);
  EXPECT_EQ(who(server.client({.token = "open sesame"})), "ali");
  EXPECT_EQ(who(server.client_as({"ann", {}})), "ann");
  EXPECT_EQ(outcome_of([&] { who(server.client()); }).code(), byname::Code::unauthenticated);
  const byname::Client expired = server.client_as({"ann", {}, std::chrono::system_clock::now()});
  EXPECT_THAT(outcome_of([&] { who(expired); }).message(), testing::HasSubstr("expired"));
}

TEST_F(Kit, StreamsWorkAndOneLeftOpenEndsWithTheServer) {
  std::optional<byname::TestServer> server(std::in_place, registry_);
  auto stream = server->client().open<int, int>("t.Kit.double_each");
  stream.write(21);
  EXPECT_EQ(stream.read(), 42);
  server.reset();
  EXPECT_FALSE(outcome_of([&] { stream.read(); }).ok());
}

TEST_F(Kit, ObjectsAndCallbacksWorkAndInterceptorsSeeAnObjectsCalls) {
  registry_.expose("t.Tallies", byname::Functions()
                                    .def("make", [] { return kit_test::Tally(); })
                                    .def("ask", [](const std::function<int(int)>& answer) {
                                      return answer(20);
                                    }));
  byname::Options options;
  options.interceptors = {{.before = [](byname::Context& call, byname::Value arguments) {
    if (call.method() != "t.Tally.add") return byname::Status();
    if (call.caller()->name != "ann") return byname::Status(byname::Code::permission_denied, "no");
    return arguments.field("amount")->set_int(10 * *arguments.field("amount")->get_int());
  }}};
  byname::TestServer server(registry_, options);
  const byname::Client ann = server.client_as({"ann", {}});
  const auto tally = ann.call<byname::Remote>("t.Tallies.make");
  EXPECT_EQ(tally.call<int>("add", 1), 10);
  EXPECT_EQ(tally.call<int>("add", 2), 30);
  const auto bobs = server.client_as({"bob", {}}).call<byname::Remote>("t.Tallies.make");
  EXPECT_EQ(outcome_of([&] { bobs.call("add", 1); }).code(), byname::Code::permission_denied);
  EXPECT_EQ(ann.call<int>("t.Tallies.ask", [](int n) { return n + 1; }), 21);
}

TEST_F(Kit, ItWorksInAFolderWithALongNameAndLeavesNothingThere) {
  const std::filesystem::path usual = std::filesystem::temp_directory_path();
  const std::filesystem::path folder = usual / (std::to_string(getpid()) + std::string(150, 'x'));
  create_directory(folder);
  setenv("TMPDIR", folder.c_str(), 1);
  {
    const byname::TestServer server(registry_);
    EXPECT_EQ(who(server.client()), "nobody");
    EXPECT_FALSE(is_empty(folder));
  }
  setenv("TMPDIR", usual.c_str(), 1);
  EXPECT_TRUE(is_empty(folder));
  remove_all(folder);
}

}  // namespace
