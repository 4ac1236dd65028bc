// Serves the SQLite database byname.db, in the current folder.
#include <sqlite3.h>

#include <byname/byname.hpp>

namespace sql {
using byname::Bytes;
using Cell = std::variant<std::monostate, std::int64_t, double, std::string, Bytes>;
using Function = std::function<Cell(std::vector<Cell>)>;
struct Connection : std::shared_ptr<sqlite3> {};
struct Statement : std::shared_ptr<sqlite3_stmt> {};
int check(sqlite3* db, int code) {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return code;
  throw byname::Error(byname::Code::aborted, sqlite3_errmsg(db));
}
Cell load(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return std::int64_t{sqlite3_value_int64(value)};
  if (type == SQLITE_FLOAT) return sqlite3_value_double(value);
  if (type == SQLITE_BLOB) {
    const auto* blob = static_cast<const std::byte*>(sqlite3_value_blob(value));
    return Bytes(blob, blob + sqlite3_value_bytes(value));
  }
  const unsigned char* text = sqlite3_value_text(value);
  return std::string(text, text + sqlite3_value_bytes(value));
}
void store(const Cell& cell, auto integer, auto real, auto text, auto blob, auto... to) {
  if (auto* held = get_if<1>(&cell)) integer(to..., *held);
  if (auto* held = get_if<2>(&cell)) real(to..., *held);
  if (auto* held = get_if<3>(&cell)) text(to..., held->data(), held->size(), SQLITE_TRANSIENT);
  if (auto* held = get_if<4>(&cell)) {  // SQLite would take a null pointer for NULL.
    blob(to..., held->empty() ? static_cast<const void*>("") : held->data(), held->size(),
         SQLITE_TRANSIENT);
  }
}
void call(sqlite3_context* to, int count, sqlite3_value** values) try {
  std::vector<Cell> cells(count);
  std::transform(values, values + count, cells.begin(), load);
  const Cell result = (*static_cast<Function*>(sqlite3_user_data(to)))(cells);
  store(result, sqlite3_result_int64, sqlite3_result_double, sqlite3_result_text,
        sqlite3_result_blob, to);
} catch (const std::exception& error) {
  sqlite3_result_error(to, error.what(), -1);
}
auto fetch(Statement& self, std::size_t rows) {
  const Statement held = std::exchange(self, {});  // Once it ends or fails, it must not run again.
  std::vector<std::vector<Cell>> page;
  for (sqlite3_stmt* at = held.get(); at != nullptr && page.size() < rows;) {
    if (check(sqlite3_db_handle(at), sqlite3_step(at)) == SQLITE_DONE) return page;
    page.emplace_back(sqlite3_column_count(at));
    for (int i = 0; Cell & cell : page.back()) cell = load(sqlite3_column_value(at, i++));
  }
  self = held;
  return page;
}
/// Nothing in it is allowed to act, since a PRAGMA takes effect as it is compiled.
bool holds_a_statement(sqlite3* db, const char* sql) {
  sqlite3_stmt* at = nullptr;
  sqlite3_set_authorizer(db, [](auto...) { return SQLITE_DENY; }, nullptr);
  const bool holds = sqlite3_prepare_v2(db, sql, -1, &at, nullptr) != SQLITE_OK || at != nullptr;
  sqlite3_set_authorizer(db, nullptr, nullptr);
  sqlite3_finalize(at);
  return holds;
}
Statement prepare(Connection& self, const char* sql, const std::vector<Cell>& values) {
  sqlite3_stmt* at = nullptr;
  check(self.get(), sqlite3_prepare_v2(self.get(), sql, -1, &at, &sql));
  Statement first{{at, sqlite3_finalize}};
  if (*sql != '\0' && holds_a_statement(self.get(), sql)) {
    throw std::invalid_argument("sql: expected one statement, but more follows it");
  }
  if (const int count = sqlite3_bind_parameter_count(first.get()); count != std::ssize(values)) {
    throw std::invalid_argument("values: the statement takes exactly " + std::to_string(count));
  }
  for (int i = 0; const Cell& cell : values) {
    store(cell, sqlite3_bind_int64, sqlite3_bind_double, sqlite3_bind_text, sqlite3_bind_blob,
          first.get(), ++i);
    check(self.get(), sqlite3_errcode(self.get()));
  }
  return first;
}
void define(Connection& self, const char* name, const Function& function) {
  check(self.get(), sqlite3_create_function_v2(
                        self.get(), name, -1, SQLITE_UTF8, new Function(function), call, nullptr,
                        nullptr, [](void* kept) { delete static_cast<Function*>(kept); }));
}
Connection open() {
  sqlite3* db = nullptr;
  sqlite3_open("byname.db", &db);               // If this fails, each statement says why.
  sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);  // Callers may reach no other file.
  return {{db, sqlite3_close_v2}};
}
}  // namespace sql
template <>
struct byname::Describe<sql::Statement> {
  static void describe(Object<sql::Statement>& type) { type.def("fetch", sql::fetch, arg("rows")); }
};
template <>
struct byname::Describe<sql::Connection> {
  static void describe(Object<sql::Connection>& type) {
    type.def("prepare", sql::prepare, arg("sql"), arg("values") = std::vector<sql::Cell>());
    type.def("define", sql::define, arg("name"), arg("function"), "Adds a function to SQL.");
  }
};
int main(int argc, char** argv) {
  byname::Registry registry;
  registry.expose("sql.Database", byname::Functions().def("open", sql::open, byname::independent));
  return byname::serve(registry, argc, argv);
}
