#include <byname/byname.hpp>

struct Greeter {
  std::string greet(const std::string& name) const { return "Hello, " + name; }
};

int main(int argc, char** argv) {
  byname::Registry registry;
  registry.expose("hello.Greeter", std::make_shared<Greeter>(),
                  byname::Class<Greeter>().def("greet", &Greeter::greet, byname::arg("name")));
  return byname::serve(registry, argc, argv);
}
