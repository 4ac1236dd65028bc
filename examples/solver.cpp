// Serves a conjugate-gradient solver that reports its progress and can be cancelled: byname-solver
//
//   solution = client.linear.Solver.solve(a, b, progress=lambda step, residual: print(residual))

#include <byname/byname.hpp>
#include <byname/eigen.hpp>
#include <cmath>

using byname::arg, byname::Code, byname::Error;
using Eigen::MatrixXd, Eigen::Ref, Eigen::VectorXd;

struct Solution {
  VectorXd x;
  int steps = 0;
  double residual = 0;
};
BOOST_DESCRIBE_STRUCT(Solution, (), (x, steps, residual))

using Progress = std::function<void(int step, double residual)>;

Solution solve(const Ref<const MatrixXd>& a, const Ref<const VectorXd>& b, double tolerance,
               int max_steps, const Progress& progress, byname::Context& call) {
  // Eigen does not check sizes in an optimised build, and a caller may send any.
  if (a.rows() != b.size() || a.cols() != b.size()) {
    throw std::invalid_argument("a must be square, with a row for each element of b");
  }
  if (!a.allFinite() || !std::isfinite(b.norm())) {
    throw std::invalid_argument("a and the norm of b must be finite");
  }
  if (!(tolerance >= 0)) throw std::invalid_argument("tolerance must be 0 or more");

  const std::stop_token stop = call.stop_token();
  Solution found{VectorXd::Zero(b.size()), 0, b.norm()};
  VectorXd rest = b;
  VectorXd direction = b;
  // A residual that overflowed to NaN is not small enough.
  while (!(found.residual <= tolerance * b.norm())) {
    if (stop.stop_requested()) throw Error(Code::cancelled, "the caller has stopped waiting");
    if (found.steps >= max_steps) throw Error(Code::out_of_range, "max_steps were not enough");
    const VectorXd image = a * direction;
    const double curvature = direction.dot(image);
    if (!(curvature > 0)) throw std::invalid_argument("a must be positive definite");
    const double before = rest.squaredNorm();
    found.x += before / curvature * direction;
    rest -= before / curvature * image;
    direction = rest + rest.squaredNorm() / before * direction;
    found.residual = rest.norm();
    ++found.steps;
    if (progress) progress(found.steps, found.residual);
  }
  return found;
}

int main(int argc, char** argv) {
  byname::Functions methods;
  methods.def("solve", &solve, arg("a").doc("Symmetric and positive definite."), arg("b"),
              arg("tolerance").doc("Of the residual, relative to b.") = 1e-10,
              arg("max_steps") = 10000, arg("progress") = nullptr, byname::concurrent,
              byname::read_only, "Solves a x = b.");
  byname::Registry registry;
  registry.expose("linear.Solver", methods);
  return byname::serve(registry, argc, argv);
}
