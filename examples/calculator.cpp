// Plain methods: named and defaulted arguments, errors, a struct result and outputs.

#include <algorithm>
#include <numeric>

#include "demo.hpp"

namespace demo {

struct Summary {
  std::uint64_t count = 0;
  double mean = 0;
  double least = 0;
  double greatest = 0;
};
BOOST_DESCRIBE_STRUCT(Summary, (), (count, mean, least, greatest))

class Calculator {
 public:
  std::int64_t add(std::int64_t a, std::int64_t b) const {
    std::int64_t sum = 0;
    if (__builtin_add_overflow(a, b, &sum)) {
      throw byname::Error(byname::Code::out_of_range, "the sum does not fit 64 bits");
    }
    return sum;
  }

  std::uint64_t divide(std::uint64_t dividend, std::uint64_t divisor,
                       std::uint64_t& remainder) const {
    if (divisor == 0) throw std::invalid_argument("divisor: cannot divide by zero");
    remainder = dividend % divisor;
    return dividend / divisor;
  }

  Summary summarize(std::span<const double> values) const {
    if (values.empty()) throw std::invalid_argument("values: give at least one number");
    const auto [least, greatest] = std::ranges::minmax(values);
    const double sum = std::reduce(values.begin(), values.end());
    return {values.size(), sum / static_cast<double>(values.size()), least, greatest};
  }
};

void expose_calculator(byname::Registry& registry) {
  using byname::arg;
  using byname::concurrent;
  using byname::nonblocking;
  registry.expose(
      "demo.Calculator", std::make_shared<Calculator>(),
      byname::Class<Calculator>()
          .doc("Arithmetic. It has no state, so its methods can all run at once.")
          .def("add", &Calculator::add, arg("a"), arg("b"), concurrent, nonblocking,
               "Adds two integers.")
          .def("divide", &Calculator::divide, arg("dividend"), arg("divisor") = 2,
               byname::out("remainder"), concurrent, nonblocking, "Divides, with a remainder.")
          .def("summarize", &Calculator::summarize, arg("values"), concurrent,
               "The count, mean and extremes of some numbers."));
}

}  // namespace demo
