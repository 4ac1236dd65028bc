// Serves LevelDB, a class that was not designed for byname: byname-leveldb --db FOLDER

#include <leveldb/db.h>
#include <leveldb/write_batch.h>

#include <byname/byname.hpp>
#include <iostream>

template <>
struct byname::ResultHook<leveldb::Status> {
  static Status status(const leveldb::Status& result) {
    if (result.ok()) return {};
    if (result.IsNotFound()) return {Code::not_found, result.ToString()};
    return {result.IsCorruption() ? Code::data_loss : Code::internal, result.ToString()};
  }
};

using byname::arg, byname::concurrent, leveldb::DB;
using Key = const std::string&;
using Row = std::pair<std::string, std::string>;
using Change = std::pair<std::string, std::optional<std::string>>;

auto get_value(DB& db, Key key, std::string* value) { return db.Get({}, key, value); }
auto put_value(DB& db, Key key, const std::string& value) { return db.Put({}, key, value); }
leveldb::Status batch(DB& db, const std::vector<Change>& changes) {
  leveldb::WriteBatch all;
  for (const auto& [key, value] : changes) value ? all.Put(key, *value) : all.Delete(key);
  return db.Write({}, &all);
}

leveldb::Status scan(DB& db, Key prefix, byname::Writer<Row>& rows) {
  const std::unique_ptr<leveldb::Iterator> at(db.NewIterator({}));
  for (at->Seek(prefix); at->Valid() && at->key().starts_with(prefix); at->Next()) {
    if (!rows.write({at->key().ToString(), at->value().ToString()})) break;
  }
  return at->status();
}

int main(int argc, char** argv) {
  byname::Options options;
  const std::vector<std::string> own = options.parse(argc, argv);
  if (own.size() != 2 || own[0] != "--db") {
    std::cerr << "expected --db FOLDER\n";
    return 2;
  }
  leveldb::Options settings;
  settings.create_if_missing = true;
  DB* opened = nullptr;
  const leveldb::Status status = DB::Open(settings, own[1], &opened);
  if (!status.ok()) {
    std::cerr << status.ToString() << '\n';
    return 1;
  }

  const auto key = arg("key").bytes();
  byname::Class<DB> methods;
  methods.def("get", get_value, key, byname::out("value").bytes(), concurrent);
  methods.def("put", put_value, key, arg("value").bytes(), concurrent);
  methods.def("delete", [](DB& db, Key k) { return db.Delete({}, k); }, key, concurrent);
  methods.def("batch", batch, arg("changes").bytes(), concurrent, "A null value deletes its key.");
  methods.def("scan", scan, arg("prefix").bytes() = "", byname::returns_bytes, concurrent);
  byname::Registry registry;
  registry.expose("leveldb.DB", std::shared_ptr<DB>(opened), methods);
  return byname::serve(registry, options);
}
