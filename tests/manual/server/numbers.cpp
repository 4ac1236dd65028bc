// The server that the Python and shell examples of docs/objects.md call. It starts as docs/hooks.md
// shows.

#include <byname/byname.hpp>

#include "examples/hooks/interceptors.hpp"

// Keep this order.
#include <manual/objects/cursor.inc>

namespace halving {

/// Halves its error at each step.
class Solver {
 public:
  bool converged() const { return error_ < 1e-9; }
  double error() const { return error_; }
  void step() { error_ /= 2; }

 private:
  double error_ = 1;
};

}  // namespace halving

int main(int argc, char** argv) {
  using halving::Solver;
  byname::Registry registry;
#include <manual/objects/source.inc>
  byname::Class<Solver> methods;
#include <manual/objects/callback.inc>
  registry.expose("numbers.Solver", std::make_shared<Solver>(), methods);
#include <manual/hooks/serve.inc>
}
