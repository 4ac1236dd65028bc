// Names that generated stubs cannot have as they stand. With --keywords, those are in calls' paths.

#include <byname/byname.hpp>
#include <cstring>
#include <map>

enum class Word { value, final, null, import, Name, mW, MW, MAX, MAX_VALUE, option, shop };
BOOST_DESCRIBE_ENUM(Word, value, final, null, import, Name, mW, MW, MAX, MAX_VALUE, option, shop)

/// Its names are macros to C++.
enum class Fault : int {};
template <>
struct byname::Describe<Fault> {
  static void describe(Enum<Fault>& type) {
    int number = 0;
    for (const char* name : {"EOF", "NULL", "NAN", "SEEK_SET", "EWOULDBLOCK", "ENOTSUP"}) {
      type.value(name, Fault{--number});
    }
    for (int code = 1; code < 256; ++code) {
      if (const char* name = strerrorname_np(code)) type.value(name, Fault{code});
    }
  }
};

/// Its name is a variable in Java's stubs.
namespace input {

/// Go gives these two one name.
enum class state { idle };
BOOST_DESCRIBE_ENUM(state, idle)
struct State {
  state now = state::idle;
};
BOOST_DESCRIBE_STRUCT(State, (), (now))

struct Builder {
  int m = 0;
  int M = 0;
  State state;
};
BOOST_DESCRIBE_STRUCT(Builder, (), (m, M, state))

}  // namespace input

/// Its names are a keyword to Python and to Java, and a special folder to Go.
namespace import::internal {
struct point {
  double point = 0;
};
BOOST_DESCRIBE_STRUCT(point, (), (point))
}  // namespace import::internal

namespace shop {

/// Go's stubs declare this name for the service.
struct StoreClient {
  Word word = Word::value;
};
BOOST_DESCRIBE_STRUCT(StoreClient, (), (word))

struct Value {};
BOOST_DESCRIBE_STRUCT(Value, (), ())

}  // namespace shop

/// It is in no package, and makes that and `shop` import each other.
struct Record {
  std::string descriptor;
  std::string user_id;
  std::string userid;
  std::string user_id_bytes;
  int count = 0;
  bool has_count = false;
  std::vector<int> items;
  int items_size = 0;
  int count_size = 0;
  Word final = Word::final;
  int final_value = 0;
  std::map<std::string, input::Builder> tags;
  int tags_map = 0;
  int _1 = 0;
  std::variant<int, shop::Value> null;
  shop::StoreClient import;
};
BOOST_DESCRIBE_STRUCT(Record, (),
                      (descriptor, user_id, userid, user_id_bytes, count, has_count, items,
                       items_size, count_size, final, final_value, tags, tags_map, _1, null,
                       import))

int main(int argc, char** argv) {
  using byname::arg;
  byname::Options options;
  byname::Registry registry;
  registry.expose("shop.Store",
                  byname::Functions()
                      .def(
                          "echo", [](Record record) { return record; }, arg("class"))
                      .def("fault", [](Fault fault) { return fault; })
                      .def("native", [](import::internal::point at) { return at; }, arg("errno")));
  if (options.parse(argc, argv) == std::vector<std::string>{"--keywords"}) {
    byname::Functions methods;
    for (const char* name : {"import", "delete", "get_all", "getAll"}) methods.def(name, [] {});
    registry.expose("public.Files", methods);
  }
  return byname::serve(registry, options);
}
