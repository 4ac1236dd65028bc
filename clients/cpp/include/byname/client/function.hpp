#pragma once

#include <byname/client/detail/endpoint.hpp>

namespace byname {

class Client;

template <class Signature>
class Function;

/// A remote method whose signature was checked against `R(Args...)`. Cheap to copy, and safe to
/// share between threads. If the signature changes it is checked again, and each argument goes to
/// the parameter whose name it had at first.
template <class R, class... Args>
class Function<R(Args...)> {
 public:
  /// Waits for the result. Throws `Error`.
  R operator()(const std::remove_cvref_t<Args>&... args) const {
    return endpoint_.start<R>({{}, target_}, {detail::remote::Argument::of(args)...}, true).get();
  }

  /// Encodes the arguments and returns. Every failure comes through the future.
  Future<R> async(const std::remove_cvref_t<Args>&... args) const {
    return endpoint_.start<R>({{}, target_}, {detail::remote::Argument::of(args)...}, false);
  }

  /// The same function, with options as `Client::with` takes them.
  Function with(CallOptions options) const {
    Function copy = *this;
    copy.endpoint_ = endpoint_.with(std::move(options));
    return copy;
  }

 private:
  friend class Client;

  Function(detail::remote::Endpoint endpoint, std::string_view name)
      : endpoint_(std::move(endpoint)),
        target_(endpoint_.resolve(
            name,
            {detail::remote::Argument(
                detail::remote::Argument::type_for<std::remove_cvref_t<Args>>())...},
            type_of<R>())) {}

  detail::remote::Endpoint endpoint_;
  std::shared_ptr<detail::remote::Target> target_;
};

}  // namespace byname
