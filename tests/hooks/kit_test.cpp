#include <gmock/gmock.h>

#include <byname/async.hpp>
#include <byname/testing.hpp>
#include <filesystem>

#include "outcome_of.hpp"

namespace {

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
