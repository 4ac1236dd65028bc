#include "coroutine.hpp"

#include <byname/call/strand_executor.hpp>
// After strand_executor.hpp, which has the include that Asio lacks.
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <byname/call/call.hpp>
#include <byname/call/channel.hpp>

namespace byname::detail {

namespace asio = boost::asio;

asio::awaitable<void> wait_until(Signal& signal, std::function<bool()> ready) {
  const asio::any_io_executor executor = co_await asio::this_coro::executor;
  const auto park = [&](auto handler) {
    if (auto slot = asio::get_associated_cancellation_slot(handler); slot.is_connected()) {
      slot.assign([&signal](asio::cancellation_type) { signal.raise(); });
    }
    signal.park(*make_step(executor.target<StrandExecutor>()->strand(), std::move(handler)));
    if (ready()) signal.raise();
  };
  while (!ready()) {
    // Set once cancelled; an operation that is awaited directly does not check it by itself.
    const asio::cancellation_state state = co_await asio::this_coro::cancellation_state;
    if (state.cancelled() != asio::cancellation_type::none) {
      throw boost::system::system_error(asio::error::operation_aborted);
    }
    co_await asio::async_initiate<const asio::use_awaitable_t<>, void()>(park, asio::use_awaitable);
  }
}

namespace {

class RunningCoroutine final : public Coroutine,
                               public AsyncStream,
                               public std::enable_shared_from_this<RunningCoroutine> {
 public:
  RunningCoroutine(Call& call, Strand strand)
      : call_(call), strand_(std::make_shared<const Strand>(std::move(strand))) {}

  const Strand& strand() const override { return *strand_; }
  Stream& stream() override { return *this; }

  void cancel() override {
    std::atomic_ref(strand_->over) = true;
    make_step(strand_, [self = shared_from_this()] {
      if (!self->finished_) self->cancellation_.emit(asio::cancellation_type::terminal);
    })->post();
  }

  void spawn(asio::awaitable<void> body) override {
    asio::co_spawn(
        asio::any_io_executor(StrandExecutor(strand_)), run(std::move(body)),
        asio::bind_cancellation_slot(cancellation_.slot(),
                                     [self = shared_from_this()](const std::exception_ptr&) {
                                       self->finished_ = true;
                                       self->call_.return_to_lane();
                                     }));
  }

  asio::awaitable<void> write(const void* item) override {
    call_.channel()->put(item);
    return await_room();
  }

  asio::awaitable<bool> read(void* item) override {
    Channel& channel = *call_.channel();
    if (!channel.has_input()) {
      co_await wait_until(channel.input, [&channel] { return channel.has_input(); });
    } else if (should_yield()) {
      co_await asio::post(StrandExecutor(strand_), asio::use_awaitable);
    }
    co_return channel.take(item);
  }

 private:
  /// Here, and not in the completion handler, so that the result is encoded within the same turn.
  asio::awaitable<void> run(asio::awaitable<void> body) {
    std::exception_ptr thrown;
    try {
      co_await std::move(body);
    } catch (...) {
      thrown = std::current_exception();
    }
    std::atomic_ref(strand_->over) = true;
    call_.conclude(thrown);
  }

  asio::awaitable<void> await_room() {
    Channel& channel = *call_.channel();
    if (!channel.has_room()) {
      co_await wait_until(channel.room, [&channel] { return channel.has_room(); });
    } else if (should_yield()) {
      co_await asio::post(StrandExecutor(strand_), asio::use_awaitable);
    }
    channel.check_open();
  }

  /// A stream that never has to wait still gives up its turn, and now and then its thread.
  bool should_yield() { return ++operations_ % (strand_->turn->depth() > 0 ? 64 : 1024) == 0; }

  Call& call_;
  std::shared_ptr<const Strand> strand_;
  asio::cancellation_signal cancellation_;
  std::uint32_t operations_ = 0;
  bool finished_ = false;
};

}  // namespace

std::shared_ptr<Coroutine> Coroutine::make(Call& call, Strand strand) {
  return std::make_shared<RunningCoroutine>(call, std::move(strand));
}

}  // namespace byname::detail
