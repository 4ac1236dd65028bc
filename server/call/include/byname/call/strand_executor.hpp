#pragma once

#include <byname/reflection/async.hpp>
// After async.hpp, which has the include that Asio lacks.
#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/execution.hpp>
#include <boost/asio/io_context.hpp>
#include <byname/call/strand.hpp>

namespace byname::detail {

template <class Function>
Step* make_step(std::shared_ptr<const Strand> strand, Function function) {
  struct FunctionStep final : Step {
    FunctionStep(std::shared_ptr<const Strand> strand, Function&& function)
        : Step(std::move(strand)), function(std::move(function)) {}
    void resume() override { std::move(function)(); }
    Function function;
  };
  return new FunctionStep(std::move(strand), std::move(function));
}

/// A strand as an Asio executor: what `co_await this_coro::executor` gives a method.
class StrandExecutor {
  using Blocking = boost::asio::execution::blocking_t;

 public:
  explicit StrandExecutor(std::shared_ptr<const Strand> strand, bool may_run_inline = true)
      : strand_(std::move(strand)), may_run_inline_(may_run_inline) {}

  const std::shared_ptr<const Strand>& strand() const { return strand_; }

  template <class Function>
  void execute(Function function) const {
    if (may_run_inline_ && strand_->runs_here()) return std::move(function)();
    make_step(strand_, std::move(function))->post();
  }

  boost::asio::execution_context& query(boost::asio::execution::context_t /*property*/) const {
    return *strand_->context;
  }
  Blocking query(Blocking /*property*/) const {
    return may_run_inline_ ? Blocking(Blocking::possibly) : Blocking(Blocking::never);
  }
  StrandExecutor require(Blocking::never_t /*property*/) const {
    return StrandExecutor(strand_, false);
  }
  StrandExecutor require(Blocking::possibly_t /*property*/) const {
    return StrandExecutor(strand_, true);
  }
  bool operator==(const StrandExecutor&) const noexcept = default;

 private:
  std::shared_ptr<const Strand> strand_;
  bool may_run_inline_;
};

/// Suspends a method's coroutine until `ready()`, which is tested each time that `signal` is
/// raised. Throws if the coroutine is cancelled.
boost::asio::awaitable<void> wait_until(Signal& signal, std::function<bool()> ready);

}  // namespace byname::detail
