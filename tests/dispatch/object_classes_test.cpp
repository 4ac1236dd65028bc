#include <gmock/gmock.h>

#include <byname/dispatch.hpp>

namespace object_classes {

struct Page {};
struct Book {
  Page page;
  std::vector<std::unique_ptr<Page>> loose;
};
struct Twin {};

}  // namespace object_classes

template <>
struct byname::Describe<object_classes::Page> {
  static void describe(Object<object_classes::Page>& type) {
    type.def("number", [](const object_classes::Page&) { return 1; });
  }
};

template <>
struct byname::Describe<object_classes::Book> {
  static void describe(Object<object_classes::Book>& type) {
    type.name("library.Book");
    type.property("page", &object_classes::Book::page, borrowed);
  }
};

template <>
struct byname::Describe<object_classes::Twin> {
  static void describe(Object<object_classes::Twin>& type) { type.name("library.Book"); }
};

namespace object_classes {
namespace {

using byname::Functions;
using testing::HasSubstr;

const auto new_book = [] { return std::make_unique<Book>(); };

std::string mistake_in(const Functions& functions, const std::string& name = "library.Desk") {
  byname::Registry registry;
  try {
    registry.expose(name, functions);
  } catch (const std::invalid_argument& mistake) {
    EXPECT_FALSE(registry.withdraw(name));
    return mistake.what();
  }
  return "none";
}

TEST(ObjectClasses, ThoseThatAMethodLeadsToAreServedAndStay) {
  byname::Registry registry;
  registry.expose("library.Desk", Functions().def("book", new_book));
  EXPECT_TRUE(registry.withdraw("library.Desk"));
  EXPECT_FALSE(registry.withdraw("library.Book"));
  EXPECT_EQ(
      byname::canonical_text(registry.resolve("library.Book.get_page").signature()),
      "library.Book.get_page struct(self=" +
          std::to_string(
              registry.resolve("library.Book.get_page").signature().request.fields()[0].number) +
          ":object(library.Book)) object(object_classes.Page)");
  EXPECT_THAT(registry.call("object_classes.Page.number", {}).message(),
              HasSubstr("needs a reference"));
}

TEST(ObjectClasses, AnIdChangesWhenResultsNoLongerDependOnTheirMaker) {
  byname::Registry registry;
  registry.expose("library.Desk", Functions().def("book", new_book));
  byname::Signature signature = registry.resolve("library.Book.get_page").signature();
  const std::string before = byname::canonical_text(signature);
  signature.independent = true;
  EXPECT_EQ(byname::canonical_text(signature), before + " independent");
}

TEST(ObjectClasses, ANameMayNotBeShared) {
  EXPECT_THAT(mistake_in(Functions().def("book", new_book), "library.Book"),
              HasSubstr("type.name"));
  EXPECT_THAT(mistake_in(Functions().def("book", new_book), "library"), HasSubstr("lie under"));
  EXPECT_THAT(mistake_in(Functions().def("book", new_book).def("twin", [] { return Twin(); })),
              HasSubstr("type.name"));
}

TEST(ObjectClasses, WhatCouldDangleOrRaceIsRefusedWhenItIsExposed) {
  const auto page = [](Book& book) -> Page& { return book.page; };
  const auto loose = [](Book& book) -> const auto& { return book.loose; };
  EXPECT_THAT(mistake_in(Functions().def("f", page)),
              HasSubstr("library.Desk.f: it gives an object"));
  EXPECT_THAT(mistake_in(Functions().def("f", loose)), HasSubstr("add byname::borrowed"));
  EXPECT_EQ(mistake_in(Functions().def("f", loose, byname::borrowed)), "none");
  EXPECT_THAT(mistake_in(Functions().def("f", page, byname::borrowed, byname::independent)),
              HasSubstr("cannot be independent"));
  EXPECT_THAT(mistake_in(Functions().def(
                  "f", [] { return 1; }, byname::independent)),
              HasSubstr("described as an object"));
  EXPECT_THAT(mistake_in(Functions().def("f", [](const std::vector<Page>&) {})),
              HasSubstr("by std::shared_ptr"));
  EXPECT_THAT(mistake_in(Functions().def(
                  "f", [](const std::function<int()>&) {}, byname::nonblocking)),
              HasSubstr("a nonblocking method may not"));
  EXPECT_THAT(mistake_in(Functions().def("f", [](const std::function<void(Page*)>&) {})),
              HasSubstr("nothing would keep alive"));
  EXPECT_THAT(mistake_in(Functions().def("f", [](const std::function<std::string_view()>&) {})),
              HasSubstr("returns a view"));
}

}  // namespace
}  // namespace object_classes
