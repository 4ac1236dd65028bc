// Limits and changes as a program meets them that calls its own registry.

#include <gmock/gmock.h>

#include <byname/dispatch.hpp>
#include <thread>

namespace byname {
namespace {

TEST(InProcess, AProcessExposes262143ObjectsAndNoMore) {
  Registry registry;
  const Functions none;
  for (int i = 0; i < 262'143; ++i) registry.expose("t.S" + std::to_string(i), none);
  EXPECT_THAT([&] { registry.expose("t.Last", none); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("262,143")));
  EXPECT_TRUE(registry.withdraw("t.S0"));
  registry.expose("t.Last", Functions().def("seven", [] { return 7; }));
  EXPECT_EQ(registry.resolve("t.Last.seven").as<int()>()(), 7);
}

template <std::size_t... index>
std::size_t sum_through_a_registry(std::index_sequence<index...> /*parameters*/) {
  Registry registry;
  registry.expose("t.F",
                  Functions().def("sum", [](decltype(index)... terms) { return (terms + ...); }));
  std::size_t sum = 0;
  registry.call("t.F.sum", {Value::of(std::size_t{1} << index)...}, Value::of(sum)).check();
  return sum;
}

TEST(InProcess, AMethodMayHave64Parameters) {
  EXPECT_EQ(sum_through_a_registry(std::make_index_sequence<64>()), SIZE_MAX);
}

TEST(InProcess, AnOlderHandleIsRefusedOnceParametersChangePlaces) {
  const auto first = [](int one, int /*other*/) { return one; };
  Registry registry;
  registry.expose("t.F", Functions().def("f", first, arg("a"), arg("b")));
  const Handle older = registry.resolve("t.F.f");
  registry.replace("t.F", Functions().def("f", first, arg("b"), arg("a")));
  EXPECT_EQ(older.call({Value::of(1), Value::of(2)}).code(), Code::unimplemented);
}

struct Board {
  const std::string& read() const { return text; }
  void fill(int letter) {
    for (char& each : text) each = static_cast<char>(letter);
  }
  std::string text = std::string(2000, 'a');
};

TEST(InProcess, AResultThatPointsIntoItsObjectIsNeverTorn) {
  Registry registry;
  registry.expose("t.Board", std::make_shared<Board>(),
                  Class<Board>().def("read", &Board::read).def("fill", &Board::fill));
  const std::jthread writer([&](const std::stop_token& stop) {
    for (int i = 0; !stop.stop_requested(); ++i) {
      registry.call("t.Board.fill", {Value::of('a' + i % 26)}).check();
    }
  });
  const auto read = registry.resolve("t.Board.read").as<std::string()>();
  for (int i = 0; i < 300; ++i) {
    std::string text;
    registry.call("t.Board.read", {}, Value::of(text)).check();
    for (const std::string& seen : {text, read()}) {
      ASSERT_EQ(seen, std::string(2000, seen.at(0)));
    }
  }
}

}  // namespace
}  // namespace byname
