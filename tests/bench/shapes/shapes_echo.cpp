// Values of 20,000 elements, in shapes that the matrix lacks:
//   shapes_echo --listen ADDRESS   serves shapes.<name>.sample and shapes.<name>.echo
//   shapes_echo ADDRESS            prints each name, and the least microseconds that an echo took

#include <boost/describe.hpp>
#include <byname/byname.hpp>
#include <byname/client.hpp>
#include <iostream>
#include <map>
#include <set>
#include <variant>

namespace {

constexpr int elements = 20'000;

enum class Colour { red, green, blue };
BOOST_DESCRIBE_ENUM(Colour, red, green, blue)

struct Point {
  float x = 0;
  float y = 0;
  bool operator==(const Point&) const = default;
};
BOOST_DESCRIBE_STRUCT(Point, (), (x, y))

struct Stateless {};

template <class Container, class Make>
Container filled(Make make) {
  Container all;
  for (int n = 0; n < elements; ++n) all.insert(all.end(), make(n));
  return all;
}

template <class Make>
auto list_of(Make make) {
  return filled<std::vector<decltype(make(0))>>(make);
}

template <class Visit>
void for_each_shape(Visit visit) {
  using Choice = std::variant<std::int64_t, std::string>;
  const auto word = [](int n) { return "word " + std::to_string(n); };
  visit("integers", list_of([](int n) { return std::int64_t{n} * n - 5000; }));
  visit("floats", list_of([](int n) { return static_cast<float>(n) / 7; }));
  visit("enums", list_of([](int n) { return static_cast<Colour>(n % 3); }));
  visit("strings", list_of(word));
  visit("escapes", list_of([](int n) { return "\"é\"\n" + std::to_string(n); }));
  visit("optionals", list_of([](int n) { return n % 2 == 0 ? std::optional(n) : std::nullopt; }));
  visit("variants", list_of([&](int n) { return n % 2 == 0 ? Choice(n) : Choice(word(n)); }));
  visit("pairs", list_of([&](int n) { return std::pair(n, word(n)); }));
  visit("rows", list_of([](int n) { return std::vector{n, n + 1, n + 2}; }));
  visit("timestamps", list_of([](int n) {
          return std::chrono::system_clock::time_point(std::chrono::milliseconds(n * 1001));
        }));
  visit("set", filled<std::set<std::string>>(word));
  visit("map_of_structs",
        filled<std::map<int, Point>>([](int n) { return std::pair(n, Point{1.5F, 2.5F}); }));
}

void time_echoes(const byname::Client& client) {
  for_each_shape([&client]<class T>(const std::string& name, const T& value) {
    std::chrono::duration<double, std::micro> least = std::chrono::hours(1);
    for (int round = 0; round < 10; ++round) {
      const auto start = std::chrono::steady_clock::now();
      const T answer = client.call<T>("shapes." + name + ".echo", value);
      least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
      if (answer != value) throw std::runtime_error("a wrong answer");
    }
    std::cout << name << ' ' << least.count() << '\n';
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2) {
    time_echoes(byname::Client(argv[1]));
    return 0;
  }
  byname::Registry registry;
  for_each_shape([&registry]<class T>(const std::string& name, const T& sample) {
    registry.expose(
        "shapes." + name, std::make_shared<Stateless>(),
        byname::Class<Stateless>()
            .def("sample", [kept = sample](Stateless&) -> const T& { return kept; })
            .def("echo", [](Stateless&, T value) { return value; }, byname::arg("value")));
  });
  return byname::serve(registry, argc, argv);
}
