// Uses objects_server's objects through several C++ clients, and prints a line for each client.

#include <byname/client.hpp>
#include <iostream>

int main(int argc, char** argv) {
  using byname::Remote;
  if (argc != 2) return 2;
  for (int start = 0; start < 6; ++start) {
    const byname::Client client(argv[1]);
    const auto counter = client.call<Remote>("test.Maker.make", start);
    auto made = client.call_async<Remote>("test.Maker.make", start);
    std::cout << counter.call<int>("absorb", made->call<Remote>("child")) << ' ';
    for (const int total : counter.stream<int>("count", 1)) std::cout << total << ' ';
    const auto nested = [&counter](int /*value*/) { return counter.call<int>("value"); };
    std::cout << counter.call<int>("apply", nested) << '\n';
  }
}
