// Serves Xapian's own classes as objects, over an index in memory.
//
// Its handles share their insides with no locks. That is safe here: every object descends from one
// service, and so shares that service's turn.

#include <xapian.h>

#include <byname/byname.hpp>

using byname::arg, byname::Code;
using Xapian::Document, Xapian::Enquire, Xapian::MSet, Xapian::MSetIterator, Xapian::Query,
    Xapian::QueryParser, Xapian::Stem, Xapian::TermGenerator, Xapian::WritableDatabase;
using Text = const std::string&;

/// Xapian's exceptions are not `std::exception`s, and have no `what()`.
byname::Error to_error(const Xapian::Error& error) {
  const std::string_view type = error.get_type();
  const Code code = type == "DocNotFoundError" ? Code::not_found : Code::invalid_argument;
  return {code, error.get_description()};
}

template <>
struct byname::Describe<Query::op> {
  static void describe(Enum<Query::op>& type) {
    type.value("OP_AND", Query::OP_AND);
    type.value("OP_OR", Query::OP_OR);
    type.value("OP_AND_NOT", Query::OP_AND_NOT);
  }
};

template <>
struct byname::Describe<Stem> {
  static void describe(Object<Stem>& type) { type.def("stem", &Stem::operator(), arg("word")); }
};

template <>
struct byname::Describe<Query> {
  static void describe(Object<Query>& type) {
    type.def("get_description", &Query::get_description);
  }
};

template <>
struct byname::Describe<Document> {
  static void describe(Object<Document>& type) {
    type.translate<Xapian::Error>(to_error);
    type.property("data", &Document::get_data, &Document::set_data);
  }
};

template <>
struct byname::Describe<TermGenerator> {
  static void describe(Object<TermGenerator>& type) {
    type.translate<Xapian::Error>(to_error);
    type.def("set_stemmer", &TermGenerator::set_stemmer, arg("stemmer"));
    type.def("set_document", &TermGenerator::set_document, arg("document"));
    type.def(
        "index_text", [](TermGenerator& self, Text text) { self.index_text(text); }, arg("text"));
  }
};

template <>
struct byname::Describe<WritableDatabase> {
  static void describe(Object<WritableDatabase>& type) {
    const auto get = [](WritableDatabase& self, Xapian::docid id) { return self.get_document(id); };
    type.translate<Xapian::Error>(to_error);
    type.def("add_document", &WritableDatabase::add_document, arg("document"));
    type.def("get_document", get, arg("id"));
    type.def("get_doccount", &WritableDatabase::get_doccount);
  }
};

template <>
struct byname::Describe<QueryParser> {
  static void describe(Object<QueryParser>& type) {
    const auto parse = [](QueryParser& self, Text text) { return self.parse_query(text); };
    type.translate<Xapian::Error>(to_error);
    type.def("set_stemmer", &QueryParser::set_stemmer, arg("stemmer"));
    type.def("set_default_op", &QueryParser::set_default_op, arg("op"));
    type.def("parse_query", parse, arg("text"));
  }
};

template <>
struct byname::Describe<MSetIterator> {
  static void describe(Object<MSetIterator>& type) {
    type.translate<Xapian::Error>(to_error);
    type.def("get_docid", &MSetIterator::operator*);
    type.def("get_percent", &MSetIterator::get_percent);
    type.def("get_document", &MSetIterator::get_document);
  }
};

template <>
struct byname::Describe<MSet> {
  static void describe(Object<MSet>& type) {
    type.def("get_matches_estimated", &MSet::get_matches_estimated);
    type.def("items", [](const MSet& self) {
      std::vector<MSetIterator> items;
      for (MSetIterator at = self.begin(); at != self.end(); ++at) items.push_back(at);
      return items;
    });
  }
};

template <>
struct byname::Describe<Enquire> {
  static void describe(Object<Enquire>& type) {
    const auto get_mset = [](Enquire& self, Xapian::doccount first, Xapian::doccount most) {
      return self.get_mset(first, most);
    };
    type.translate<Xapian::Error>(to_error);
    type.def("set_query", &Enquire::set_query, arg("query"), arg("length") = 0U);
    type.def("get_mset", get_mset, arg("first") = 0U, arg("most") = 10U);
  }
};

template <class T, class... Arguments>
T construct(Arguments... arguments) {
  return T(arguments...);
}

int main(int argc, char** argv) {
  const WritableDatabase index("", Xapian::DB_BACKEND_INMEMORY);
  byname::Functions library;
  library.translate<Xapian::Error>(to_error);
  library.def("database", [index] { return WritableDatabase(index); });
  library.def("document", construct<Document>);
  library.def("stem", construct<Stem, Text>, arg("language"));
  library.def("term_generator", construct<TermGenerator>);
  library.def("query_parser", construct<QueryParser>);
  library.def("query", construct<Query, Query::op, const Query&, const Query&>, arg("op"),
              arg("left"), arg("right"));
  library.def("enquire", construct<Enquire, const WritableDatabase&>, arg("database"));
  byname::Registry registry;
  registry.expose("Xapian.Library", library);
  return byname::serve(registry, argc, argv);
}
