// Echoes a block of doubles, as bytes or as a matrix:
//   array_echo serve --listen ADDRESS
//   array_echo bytes|by_rows|by_columns ADDRESS ROWS COLUMNS
// A client calls for half a second, and prints its microseconds a call.

#include <byname/byname.hpp>
#include <byname/client.hpp>
#include <byname/eigen.hpp>
#include <iostream>

namespace {

using ByRows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T>
T echo(T value) {
  return value;
}

template <class T>
double microseconds(const std::string& address, const std::string& method, const T& value) {
  using Clock = std::chrono::steady_clock;
  const byname::Client client(address);
  const auto call = client.resolve<T(const T&)>("bench.Arrays." + method);
  if (call(value) != value) throw std::runtime_error("a wrong answer");
  const auto start = Clock::now();
  int calls = 0;
  for (; Clock::now() < start + std::chrono::milliseconds(500); ++calls) call(value);
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count() / calls;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  if (words.at(1) == "serve") {
    byname::Registry registry;
    registry.expose("bench.Arrays", byname::Functions()
                                        .def("bytes", &echo<byname::Bytes>)
                                        .def("by_rows", &echo<ByRows>)
                                        .def("by_columns", &echo<Eigen::MatrixXd>));
    return byname::serve(registry, argc - 1, argv + 1);
  }
  const Eigen::MatrixXd matrix =
      Eigen::MatrixXd::Random(std::stoi(words.at(3)), std::stoi(words.at(4)));
  const auto bytes = std::as_bytes(std::span(matrix.data(), matrix.size()));
  const std::string& method = words[1];
  std::cout << (method == "bytes"
                    ? microseconds(words[2], method, byname::Bytes(bytes.begin(), bytes.end()))
                : method == "by_rows" ? microseconds(words[2], method, ByRows(matrix))
                                      : microseconds(words[2], method, matrix))
            << '\n';
}
