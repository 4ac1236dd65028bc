// Tests a service through the real pipeline, with no port. It links byname::testing.

#include "notes.hpp"

#include <gtest/gtest.h>

#include <byname/testing.hpp>

class NotesTest : public testing::Test {
 protected:
  NotesTest() { notes::expose_board(registry); }

  byname::Registry registry;
  byname::TestServer server{registry};
  byname::Client ann = server.client_as({"ann", {"writer"}});
};

TEST_F(NotesTest, AnyoneReadsWhatAWriterPosts) {
  ann.call("notes.Board.post", "Lunch");
  std::vector<std::string> titles;
  for (const std::string& title : server.client().stream<std::string>("notes.Board.titles")) {
    titles.push_back(title);
  }
  EXPECT_EQ(titles, std::vector<std::string>{"Lunch"});
}

TEST_F(NotesTest, OnlyAWriterMayPost) {
  const byname::Client guest = server.client_as({"guest", {}});
  EXPECT_THROW(guest.call("notes.Board.post", "Lunch"), byname::Error);
}

TEST_F(NotesTest, AConflictNamesTheAuthor) {
  ann.call("notes.Board.post", "Lunch");
  try {
    server.client_as({"bob", {"writer"}}).call("notes.Board.post", "Lunch");
    FAIL() << "the title was posted twice";
  } catch (const byname::Error& error) {
    EXPECT_EQ(error.code(), byname::Code::already_exists);
    EXPECT_EQ(error.detail<notes::Conflict>().value().author, "ann");
  }
}
