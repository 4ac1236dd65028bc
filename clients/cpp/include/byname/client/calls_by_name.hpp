#pragma once

#include <byname/client/async_stream.hpp>
#include <byname/client/function.hpp>

namespace byname::detail::remote {

/// The ways to call a method, which `Client` and `Remote` both have. A client takes a method's full
/// name, and a `Remote` the name within its class.
///
/// Arguments go by position, then by name as `arg("count") = 3`. Failures are thrown as `Error`.
/// A call is sent again only when it is certain that it never started.
class CallsByName {
 public:
  /// Waits for the result. With no `R`, the result is dropped.
  template <class R = void, class... Args>
  R call(std::string_view name, const Args&... args) const {
    return endpoint_.call<R>({name}, {Argument::of(args)...});
  }

  /// Copies the arguments and returns. Calls in flight together travel in batches, in the order
  /// made. Failures come through the future.
  template <class R = void, class... Args>
  Future<R> call_async(std::string_view name, const Args&... args) const {
    return endpoint_.start<R>({name}, {Argument::of(args)...});
  }

  /// Waits, to check `Signature`, such as `double(double, int)`, against the method as it is now.
  template <class Signature>
  Function<Signature> resolve(std::string_view name) const {
    return Function<Signature>::resolve(endpoint_, name);
  }

  /// Calls a method that streams its replies.
  template <class Item, class... Args>
  ReplyStream<Item> stream(std::string_view name, const Args&... args) const {
    return ReplyStream<Item>(
        endpoint_.stream(name, Form::reads_stream, {Argument::of(args)...}, type_of<Item>()));
  }

  /// Calls a method that reads a stream of `In`, and gives one `Out` or a stream of them.
  template <class In, class Out = void>
  Duplex<In, Out> open(std::string_view name) const {
    return Duplex<In, Out>(
        endpoint_.stream(name, Form::writes_stream, {Argument(type_of<In>())}, type_of<Out>()));
  }

  /// These two never wait, and every failure comes through a read.
  template <class Item, class... Args>
  AsyncReplyStream<Item> stream_async(std::string_view name, const Args&... args) const {
    return {endpoint_, endpoint_.stream_async(name, Form::reads_stream, {Argument::of(args)...},
                                              type_of<Item>())};
  }
  template <class In, class Out = void>
  AsyncDuplex<In, Out> open_async(std::string_view name) const {
    return {endpoint_, endpoint_.stream_async(name, Form::writes_stream, {Argument(type_of<In>())},
                                              type_of<Out>())};
  }

 protected:
  CallsByName() = default;
  explicit CallsByName(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  Endpoint endpoint_;
};

}  // namespace byname::detail::remote
