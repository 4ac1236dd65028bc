#pragma once

#include <byname/client/detail/endpoint.hpp>

namespace byname {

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
    return endpoint_.call<R>({{}, target_}, {detail::remote::Argument::of(args)...});
  }

  /// Encodes the arguments and returns. Every failure comes through the future.
  Future<R> async(const std::remove_cvref_t<Args>&... args) const {
    return endpoint_.start<R>({{}, target_}, {detail::remote::Argument::of(args)...});
  }

  /// The same function, with options as `Client::with` takes them.
  Function with(CallOptions options) const { return {endpoint_.with(std::move(options)), target_}; }
  Function with(std::derived_from<Context> auto& context) const {
    return {endpoint_.with_context(context), target_};
  }

 private:
  friend class detail::remote::CallsByName;

  Function(detail::remote::Endpoint endpoint, std::shared_ptr<detail::remote::Target> target)
      : endpoint_(std::move(endpoint)), target_(std::move(target)) {}
  static Function resolve(const detail::remote::Endpoint& endpoint, std::string_view name) {
    return {endpoint,
            endpoint.resolve(name, {detail::remote::Argument::like<std::remove_cvref_t<Args>>()...},
                             type_of<R>())};
  }

  detail::remote::Endpoint endpoint_;
  std::shared_ptr<detail::remote::Target> target_;
};

}  // namespace byname
