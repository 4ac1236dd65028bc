// Serves a class from Debian's Xapian, whose header knows nothing of byname.

#include <unistd.h>
#include <xapian.h>

#include <filesystem>

#include "served.hpp"

// Keep this order.
#include <manual/reflect/foreign_object.inc>

namespace {

using Xapian::WritableDatabase;

Xapian::docid index_text(WritableDatabase& database, const std::string& term) {
  Xapian::Document document;
  document.add_term(term);
  return database.add_document(document);
}

TEST(ReflectLibrary, ServesTheChosenMethodsOfAnUntouchedClass) {
  auto methods =
      byname::reflect<WritableDatabase, byname::only("add_spelling", "get_spelling_suggestion",
                                                     "commit", "set_metadata", "get_metadata",
                                                     "get_doccount", "term_exists")>();
  methods.def("index", &index_text);
  methods.def("document", byname::overload<Xapian::docid>(&WritableDatabase::get_document));
  methods.def("commit", &WritableDatabase::commit, "Amended.");
  EXPECT_EQ(method_in(methods, "commit").doc, "Amended.");

  const std::string folder = ::testing::TempDir() + "byname-xapian-" + std::to_string(getpid());
  {
    const Served served(std::make_shared<WritableDatabase>(folder, Xapian::DB_CREATE_OR_OVERWRITE),
                        methods);
    EXPECT_EQ(served.json("add_spelling", R"({"word":"reflection"})"), "null");
    EXPECT_EQ(served.json("index", R"(["mirror"])"), "1");
    EXPECT_EQ(served.json("commit"), "null");
    const std::string document = served.json("document", "[1]");
    EXPECT_EQ(served.json_at("Xapian.Document.set_data", "[" + document + R"(,"text"])"), "null");
    EXPECT_EQ(served.json_at("Xapian.Document.get_data", "[" + document + "]"), R"("text")");
    EXPECT_EQ(served.json("term_exists", R"({"tname":"mirror"})"), "true");
    EXPECT_EQ(served.json("get_spelling_suggestion", R"({"word":"reflaktion"})"),
              R"("reflection")");
    EXPECT_EQ(
        served.json("get_spelling_suggestion", R"({"word":"reflaktion","max_edit_distance":1})"),
        R"("")");
  }
  std::filesystem::remove_all(folder);
}

TEST(ReflectLibrary, TheManualsExampleAddsOneMethodAndRestrictsAnother) {
#include <manual/reflect/xapian.inc>
  EXPECT_THAT(names_in(methods), ::testing::UnorderedElementsAre("add_spelling", "commit", "index",
                                                                 "get_spelling_suggestion"));
  const Served served(std::make_shared<WritableDatabase>("", Xapian::DB_BACKEND_INMEMORY), methods);
  EXPECT_EQ(served.json("index", R"({"text":"mirror"})"), "1");
  EXPECT_THROW(served.client->call("t.S.commit"), byname::Error);
}

TEST(ReflectLibrary, ServesAllButWhatIsExcepted) {
  const Served served(std::make_shared<Xapian::Stem>("en"),
                      byname::reflect<Xapian::Stem, byname::except("internal")>());
  EXPECT_EQ(served.json("is_none"), "false");
  EXPECT_THAT(served.json("get_available_languages"), ::testing::HasSubstr("english"));
}

}  // namespace
