#pragma once

#include <boost/preprocessor/repetition/repeat.hpp>
#include <memory>
#include <string>

// A struct of 120 fields, far more than Boost.Describe can list: 40 each of strings, null string
// pointers and string pointers that are not null.

#define WIDE_REPEAT(MACRO) BOOST_PP_REPEAT(40, MACRO, )

struct Wide {
#define WIDE_DECLARE(z, n, unused)       \
  std::string text_##n = "text " #n;     \
  std::shared_ptr<std::string> null_##n; \
  std::shared_ptr<std::string> held_##n = std::make_shared<std::string>("held " #n);
  WIDE_REPEAT(WIDE_DECLARE)

  void add_tabs() {
#define WIDE_ADD_TAB(z, n, unused) text_##n.push_back('\t'), held_##n->push_back('\t');
    WIDE_REPEAT(WIDE_ADD_TAB)
  }

  bool is_trimmed() const {
#define WIDE_CHECK(z, n, unused) \
  if (text_##n != "text " #n || null_##n || *held_##n != "held " #n) return false;
    WIDE_REPEAT(WIDE_CHECK)
    return true;
  }
};
