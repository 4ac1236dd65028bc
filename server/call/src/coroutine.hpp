#pragma once

#include <byname/call/strand.hpp>
#include <byname/reflection/context.hpp>

namespace byname::detail {

class Call;

/// Runs one call of a coroutine method on its strand, and finishes the call when the body ends.
class Coroutine {
 public:
  static std::shared_ptr<Coroutine> make(Call& call, Strand strand);

  virtual const Strand& strand() const = 0;
  /// For the invocation. The thunk spawns the body through it.
  virtual Stream& stream() = 0;
  /// From the lane: interrupts whatever the body awaits.
  virtual void cancel() = 0;

 protected:
  ~Coroutine() = default;
};

}  // namespace byname::detail
