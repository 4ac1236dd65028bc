#include <boost/container/flat_map.hpp>
#include <boost/container/flat_set.hpp>
#include <boost/container/small_vector.hpp>
#include <filesystem>
#include <memory_resource>

#include "samples.hpp"

namespace samples {

struct Shape {
  virtual ~Shape() = default;
  int sides = 0;
};
BOOST_DESCRIBE_STRUCT(Shape, (), (sides))
struct Circle : Shape {};

struct Readable {
  virtual ~Readable() = default;
  virtual std::string read(int count) const = 0;
};

struct Digest {
  std::string hex;
};

struct Report {
  Digest digest;
  const char* title = "";
  std::vector<Digest> parts;
  int pages = 0;
};

}  // namespace samples

template <>
struct byname::Describe<samples::Readable> {
  using T = samples::Readable;
  static void describe(Struct<T>& type) { type.methods(Class<T>().def("read", &T::read)); }
};

template <>
struct byname::Convert<samples::Digest> {
  static std::string to_wire(const samples::Digest& digest) { return digest.hex; }
};

template <class T, std::size_t size>
inline constexpr bool byname::is_container<boost::container::small_vector<T, size>> = true;

namespace samples {

template <class T>
std::string wire_shape() {
  return canonical_text(type_of<T>());
}

TEST(Golden, ContainersKeepTheShapesThatHandleIdsAreMadeOf) {
  EXPECT_EQ(wire_shape<char>(), std::is_signed_v<char> ? "int8" : "uint8");
  EXPECT_EQ(wire_shape<char16_t>(), "uint16");
  EXPECT_EQ(wire_shape<std::list<int>>(), "list(int32)");
  EXPECT_EQ(wire_shape<std::unordered_multiset<int>>(), "list(int32)");
  EXPECT_EQ(wire_shape<std::pmr::vector<std::uint8_t>>(), "list(uint8)");
  EXPECT_EQ(wire_shape<std::span<std::uint8_t>>(), "list(uint8)");
  EXPECT_EQ(wire_shape<boost::container::flat_set<int>>(), "list(int32)");
  EXPECT_EQ((wire_shape<boost::container::flat_map<int, bool>>()), "map(int32,bool)");
  EXPECT_EQ((wire_shape<boost::container::small_vector<int, 4>>()), "list(int32)");
  EXPECT_EQ((wire_shape<std::multimap<int, bool>>()), "list(tuple(int32,bool))");
  EXPECT_EQ(wire_shape<std::pmr::vector<std::byte>>(), "bytes");
  EXPECT_EQ((wire_shape<std::array<std::byte, 16>>()), "list(uint8,16)");
}

TEST(Type, TextHasOneNameAndCharItsOwn) {
  EXPECT_EQ(type_of<std::pmr::string>().name(), "string");
  EXPECT_EQ(type_of<std::vector<std::filesystem::path>>().name(), "list<string>");
  EXPECT_EQ(type_of<const char*>().name(), "string");
  EXPECT_EQ(type_of<char>().name(), "char");
  EXPECT_EQ(type_of<std::int8_t>().name(), "int8");
}

TEST(Type, AbstractClassCanBeAnInterface) {
  EXPECT_EQ(type_of<Readable>().find_method("read")->result, type_of<std::string>());
}

TEST(Value, KeysOfAFlatSetOrAMultimapCannotBeSet) {
  boost::container::flat_set<int> set{1};
  EXPECT_FALSE(Value::of(set).index(0)->can_set());
  boost::container::flat_multimap<int, int> map{{1, 2}};
  EXPECT_EQ(*Value::of(map).index(0)->field(1)->get_int(), 2);
  EXPECT_FALSE(Value::of(map).index(0)->field(0)->can_set());
}

TEST(Value, SeesADerivedObjectAsItsBaseButWillNotCopyItSo) {
  std::shared_ptr<Shape> circle = std::make_shared<Circle>();
  EXPECT_FALSE(Value::of(circle).is_nil());
  EXPECT_EQ(Value::of(circle).elem()->field("sides")->address(), &circle->sides);
  std::shared_ptr<Shape> copy;
  EXPECT_THROW(Value::of(copy).set(Value::of(circle)).check(), byname::Error);
  EXPECT_EQ(copy, nullptr);
}

TEST(Value, WhatCannotBeReceivedCannotBeSet) {
  Digest digest;
  EXPECT_THAT(text_of(Value::of(digest).set(Value::of(Digest{"ab"}))),
              testing::HasSubstr("its Convert has no from_wire"));
}

TEST(WireType, NamesThePartThatCanOnlyBeAResult) {
  const auto refusal = []<class T>(std::type_identity<T>) {
    return std::string(check_receivable(type_of<std::vector<T>>()).message());
  };
  EXPECT_EQ(refusal(std::type_identity<Item>()), "");
  EXPECT_THAT(refusal(std::type_identity<Digest>()),
              testing::StartsWith("samples::Digest can only be a result: its Convert has no"));
  EXPECT_THAT(refusal(std::type_identity<const char*>()), testing::EndsWith("use std::string"));
  EXPECT_THAT(refusal(std::type_identity<std::set<int, bool (*)(int, int)>>()),
              testing::HasSubstr("no function to compare"));
}

TEST(Class, PropertyThatCannotBeReceivedHasNoSetter) {
  std::vector<std::string> names;
  for (const byname::Method& method : byname::Class<Report>()
                                          .property("digest", &Report::digest)
                                          .property("title", &Report::title)
                                          .property("parts", &Report::parts)
                                          .property("pages", &Report::pages)
                                          .methods()) {
    names.push_back(method.name);
  }
  EXPECT_THAT(names, ElementsAre("get_digest", "get_title", "get_parts", "get_pages", "set_pages"));
}

}  // namespace samples
