#pragma once

// Makes a Future an Asio operation, so that any Asio coroutine can `co_await` it.
//
// Its completion is `void(std::exception_ptr, R)`, on the handler's executor. Terminal cancellation
// cancels the call, which then fails as CANCELLED.

// Asio 1.81 uses std::exchange without including it.
#include <utility>
// Keep this order.
#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/execution/context.hpp>
#include <boost/asio/execution/outstanding_work.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/prefer.hpp>
#include <boost/asio/query.hpp>
#include <byname/client.hpp>
#include <list>
#include <mutex>

namespace boost::asio::detail {

/// Asio 1.81 resumes an operation that has an exception and a value with `*result`, where it means
/// `*result.ex_`, and so does not compile without this.
template <class Result>
  requires requires(const Result& result) {
    { *result.ex_ } -> std::same_as<std::exception_ptr&>;
    result.value_;
  }
bool operator*(const Result& result) {
  return *result.ex_ != nullptr;
}

}  // namespace boost::asio::detail

namespace byname::detail::remote {

/// The handlers of one execution context that wait for calls. If the context is destroyed first,
/// they are destroyed with it, and nothing is posted to it.
class AwaitedCalls final : public boost::asio::execution_context::service {
 public:
  struct Waiter {
    virtual ~Waiter() = default;
    /// Hands `self` to its executor.
    virtual void post(std::shared_ptr<Waiter> self) = 0;
  };

  inline static boost::asio::execution_context::id id;

  explicit AwaitedCalls(boost::asio::execution_context& context) : service(context) {}

  /// Returns what to call, once and on any thread, when the waiter's call has ended.
  auto add(std::shared_ptr<Waiter> waiter) {
    const std::lock_guard lock(state_->mutex);
    const auto place = state_->waiters.insert(state_->waiters.end(), std::move(waiter));
    return [state = state_, place] {
      const std::lock_guard held(state->mutex);
      if (state->closed) return;
      Waiter& ended = **place;
      ended.post(std::move(*place));
      state->waiters.erase(place);
    };
  }

 private:
  struct State {
    std::mutex mutex;
    std::list<std::shared_ptr<Waiter>> waiters;
    bool closed = false;
  };

  void shutdown() override {
    std::list<std::shared_ptr<Waiter>> abandoned;
    const std::lock_guard lock(state_->mutex);
    state_->closed = true;
    abandoned.swap(state_->waiters);
  }

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

template <class R>
struct Completion {
  using Signature = void(std::exception_ptr, R);
};
template <>
struct Completion<void> {
  using Signature = void(std::exception_ptr);
};

template <class R, class Token>
struct Awaiting {
  static auto start(Future<R> future, std::remove_reference_t<Token>& token) {
    const auto initiate = []<class Handler>(Handler handler, Future<R> awaited) {
      Operation<Handler>::begin(std::move(handler), std::move(awaited));
    };
    return boost::asio::async_initiate<Token, typename Completion<R>::Signature>(initiate, token,
                                                                                 std::move(future));
  }

 private:
  static Future<R> copy_of(const Future<R>& future) { return {future.call_, future.session_}; }
  static auto& result_of(Future<R>& future) {
    return static_cast<CallReturning<R>&>(*future.call_).value;
  }

  template <class Handler>
  class Operation final : public AwaitedCalls::Waiter {
   public:
    Operation(Handler handler, Future<R> future)
        : executor_(tracked(handler)), handler_(std::move(handler)), future_(std::move(future)) {}
    ~Operation() override { future_.cancel(); }

    static void begin(Handler handler, Future<R> future) {
      auto operation = std::make_shared<Operation>(std::move(handler), copy_of(future));
      auto slot = boost::asio::get_associated_cancellation_slot(operation->handler_);
      if (slot.is_connected()) {
        slot.assign([weak = std::weak_ptr(operation)](boost::asio::cancellation_type type) {
          const auto alive = weak.lock();
          if (alive && !!(type & boost::asio::cancellation_type::terminal)) alive->future_.cancel();
        });
      }
      boost::asio::execution_context& context =
          boost::asio::query(operation->executor_, boost::asio::execution::context);
      auto resume = boost::asio::use_service<AwaitedCalls>(context).add(std::move(operation));
      future.then([resume = std::move(resume)](Future<R> /*ended*/) { resume(); });
    }

    void post(std::shared_ptr<Waiter> self) override {
      // The handler may run, and destroy this, before the posting is over.
      const auto executor = executor_;
      boost::asio::post(executor, [self = std::move(self), this] { complete(); });
    }

   private:
    static auto tracked(const Handler& handler) {
      return boost::asio::prefer(boost::asio::get_associated_executor(handler),
                                 boost::asio::execution::outstanding_work.tracked);
    }

    void complete() {
      boost::asio::get_associated_cancellation_slot(handler_).clear();
      std::exception_ptr failure;
      if (!future_.status().ok()) failure = std::make_exception_ptr(Error(future_.status()));
      if constexpr (std::is_void_v<R>) {
        std::move(handler_)(std::move(failure));
      } else {
        std::move(handler_)(std::move(failure), std::move(result_of(future_)));
      }
    }

    decltype(tracked(std::declval<const Handler&>())) executor_;
    Handler handler_;
    Future<R> future_;
  };
};

}  // namespace byname::detail::remote
