#pragma once

#include <byname/byname.hpp>
#include <map>

namespace notes {

/// The detail of an error: who has the title already.
struct Conflict {
  std::string title;
  std::string author;
};
BOOST_DESCRIBE_STRUCT(Conflict, (), (title, author))

class Board {
 public:
  void post(const std::string& title, byname::Context& call) {
    const auto [entry, is_new] = authors_.emplace(title, call.caller()->name);
    if (is_new) return;
    throw byname::Error(byname::Code::already_exists, "that title is taken")
        .detail(Conflict{title, entry->second});
  }

  void titles(byname::Writer<std::string>& out) const {
    for (const auto& [title, author] : authors_) {
      if (!out.write(title)) return;
    }
  }

 private:
  std::map<std::string, std::string> authors_;
};

inline void expose_board(byname::Registry& registry) {
  registry.expose("notes.Board", std::make_shared<Board>(),
                  byname::Class<Board>()
                      .def("post", &Board::post, byname::arg("title"), byname::role("writer"))
                      .def("titles", &Board::titles));
}

}  // namespace notes
