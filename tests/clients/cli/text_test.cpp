#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "json_text.hpp"
#include "latencies.hpp"

namespace byname::cli {
namespace {

using Nested = std::vector<std::pair<std::string, std::vector<std::string>>>;

/// Its strings are full of JSON's own marks.
Nested random_value(std::mt19937& random) {
  const auto text = [&] {
    std::string marks(random() % 12, ' ');
    for (char& c : marks) c = std::string_view("{}[],:\"\\ \nx")[random() % 11];
    return marks;
  };
  Nested value(random() % 4);
  for (auto& [name, items] : value) {
    name = text();
    std::generate_n(std::back_inserter(items), random() % 9, text);
  }
  return value;
}

TEST(JsonText, ValuesSurviveIndentingAndBeingCutAnywhere) {
  std::mt19937 random(1);
  std::vector<Nested> written(300);
  std::string text = "\xEF\xBB\xBF";
  for (Nested& value : written) {
    value = random_value(random);
    text += indented(to_json(value)) + (random() % 2 == 0 ? "\r\n" : "");
  }
  JsonSplitter splitter;
  std::vector<std::string> values;
  for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
    size = 1 + random() % 20;
    splitter.feed(std::string_view(text).substr(at, size), values);
  }
  std::vector<Nested> read;
  for (const std::string& value : values) read.push_back(from_json<Nested>(value));
  EXPECT_EQ(read, written);
  EXPECT_EQ(splitter.rest(), "");
}

TEST(JsonText, OnlyShortFlatContainersStayOnOneLine) {
  EXPECT_EQ(indented(R"({"a":[1,2],"b":{},"c":[{"d":null}]})"),
            "{\n  \"a\": [1, 2],\n  \"b\": {},\n  \"c\": [\n    {\"d\": null}\n  ]\n}");
}

TEST(Latencies, PercentilesAreWithinOnePercent) {
  std::mt19937_64 random(1);
  Latencies latencies;
  std::vector<std::int64_t> all(1024);
  for (std::int64_t& nanos : all) {
    nanos = static_cast<std::int64_t>(random() >> (1 + random() % 63));
    latencies.add(std::chrono::nanoseconds(nanos));
  }
  std::ranges::sort(all);
  for (std::size_t rank = 1; rank <= all.size(); ++rank) {
    const std::int64_t exact = all[rank - 1];
    const std::int64_t kept = latencies.percentile(static_cast<double>(rank) / 1024).count();
    ASSERT_TRUE(kept >= exact && kept - exact <= exact / 100) << kept << " for " << exact;
  }
  EXPECT_EQ(latencies.percentile(1).count(), all.back());
}

}  // namespace
}  // namespace byname::cli
