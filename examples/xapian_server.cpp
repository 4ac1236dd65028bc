// Serves Xapian's own classes as objects, over an index in memory.
//
// Its handles share their insides with no locks. That is safe here: every object descends from one
// service, and so shares that service's turn.

#include <xapian.h>

#include <byname/byname.hpp>

using byname::arg, byname::Code, byname::Object;
using Xapian::Document, Xapian::Enquire, Xapian::MSet, Xapian::MSetIterator, Xapian::Query,
    Xapian::QueryParser, Xapian::Stem, Xapian::TermGenerator, Xapian::WritableDatabase;
using Text = const std::string&;

/// Xapian's exceptions are not `std::exception`s, and have no `what()`.
template <class T>
void translate_errors(byname::Class<T>& methods) {
  methods.template translate<Xapian::Error>([](const Xapian::Error& error) {
    const std::string_view type = error.get_type();
    const Code code = type == "DocNotFoundError" ? Code::not_found : Code::invalid_argument;
    return byname::Error(code, error.get_description());
  });
}

template <class T, class... Classes>
concept OneOf = (std::same_as<T, Classes> || ...);

/// Each of these is an object, with the methods that its `add_methods` lists.
template <class T>
concept XapianObject = OneOf<T, Document, Enquire, MSet, MSetIterator, Query, QueryParser, Stem,
                             TermGenerator, WritableDatabase>;

template <XapianObject T>
struct byname::Describe<T> {
  static void describe(Object<T>& type);
};

template <>
struct byname::Describe<Query::op> {
  static void describe(Enum<Query::op>& type) {
    type.value("OP_AND", Query::OP_AND);
    type.value("OP_OR", Query::OP_OR);
    type.value("OP_AND_NOT", Query::OP_AND_NOT);
  }
};

void add_methods(Object<Stem>& type) { type.def("stem", &Stem::operator(), arg("word")); }

void add_methods(Object<Query>& type) { type.def("get_description", &Query::get_description); }

void add_methods(Object<Document>& type) {
  type.property("data", &Document::get_data, &Document::set_data);
}

void add_methods(Object<TermGenerator>& type) {
  type.def("set_stemmer", &TermGenerator::set_stemmer, arg("stemmer"));
  type.def("set_document", &TermGenerator::set_document, arg("document"));
  type.def(
      "index_text", [](TermGenerator& self, Text text) { self.index_text(text); }, arg("text"));
}

void add_methods(Object<WritableDatabase>& type) {
  const auto get = [](WritableDatabase& self, Xapian::docid id) { return self.get_document(id); };
  type.def("add_document", &WritableDatabase::add_document, arg("document"));
  type.def("get_document", get, arg("id"));
  type.def("get_doccount", &WritableDatabase::get_doccount);
}

void add_methods(Object<QueryParser>& type) {
  const auto parse = [](QueryParser& self, Text text) { return self.parse_query(text); };
  type.def("set_stemmer", &QueryParser::set_stemmer, arg("stemmer"));
  type.def("set_default_op", &QueryParser::set_default_op, arg("op"));
  type.def("parse_query", parse, arg("text"));
}

void add_methods(Object<MSetIterator>& type) {
  type.def("get_docid", &MSetIterator::operator*);
  type.def("get_percent", &MSetIterator::get_percent);
  type.def("get_document", &MSetIterator::get_document);
}

void add_methods(Object<MSet>& type) {
  type.def("get_matches_estimated", &MSet::get_matches_estimated);
  type.def("items", [](const MSet& self) {
    std::vector<MSetIterator> items;
    for (MSetIterator at = self.begin(); at != self.end(); ++at) items.push_back(at);
    return items;
  });
}

void add_methods(Object<Enquire>& type) {
  const auto get_mset = [](Enquire& self, Xapian::doccount first, Xapian::doccount most) {
    return self.get_mset(first, most);
  };
  type.def("set_query", &Enquire::set_query, arg("query"), arg("length") = 0U);
  type.def("get_mset", get_mset, arg("first") = 0U, arg("most") = 10U);
}

template <XapianObject T>
void byname::Describe<T>::describe(Object<T>& type) {
  translate_errors(type);
  ::add_methods(type);
}

template <class T, class... Arguments>
T construct(Arguments... arguments) {
  return T(arguments...);
}

int main(int argc, char** argv) {
  const WritableDatabase index("", Xapian::DB_BACKEND_INMEMORY);
  byname::Functions library;
  translate_errors(library);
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
