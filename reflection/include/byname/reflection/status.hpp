#pragma once

#include <byname/reflection/error_detail.hpp>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace byname {

/// gRPC's status codes, with gRPC's numbers.
enum class Code : std::uint8_t {
  ok,
  cancelled,
  unknown,
  invalid_argument,
  deadline_exceeded,
  not_found,
  already_exists,
  permission_denied,
  resource_exhausted,
  failed_precondition,
  aborted,
  out_of_range,
  unimplemented,
  internal,
  unavailable,
  data_loss,
  unauthenticated,
};
inline constexpr std::size_t code_count = 17;

/// The code as gRPC spells it, such as "NOT_FOUND".
std::string_view code_name(Code code);

class Error;

/// Success, which allocates nothing, or a code with a message and perhaps details.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Code code, std::string message);
  Status(Code code, std::string message, std::vector<ErrorDetail> details);
  Status(const Error& error);
  Status(const Status& other);
  Status& operator=(const Status& other);
  Status(Status&&) noexcept = default;
  Status& operator=(Status&&) noexcept = default;
  ~Status() = default;

  bool ok() const { return failure_ == nullptr; }
  Code code() const { return ok() ? Code::ok : failure_->code; }
  std::string_view message() const { return ok() ? std::string_view() : failure_->message; }
  std::span<const ErrorDetail> details() const {
    return ok() ? std::span<const ErrorDetail>() : failure_->details;
  }
  /// The first detail that is a `T`.
  template <class T>
  std::optional<T> detail() const {
    return byname::detail::find_detail<T>(details());
  }

  /// Throws `Error` unless this is a success.
  void check() const {
    if (!ok()) raise(*failure_);
  }

 private:
  struct Failure {
    Code code;
    std::string message;
    std::vector<ErrorDetail> details;
  };
  struct Discard {
    void operator()(Failure* failure) const noexcept { discard(failure); }
  };
  // Static, so that a status can stay in a register.
  static void discard(Failure* failure) noexcept;
  [[noreturn]] static void raise(const Failure& failure);

  std::unique_ptr<Failure, Discard> failure_;
};

/// Thrown by a method to give its caller this code and text, and any details.
class Error : public std::runtime_error {
 public:
  Error(Code code, const std::string& message)
      : std::runtime_error(message), code_(code == Code::ok ? Code::unknown : code) {}
  explicit Error(const Status& failure);

  Code code() const { return code_; }
  std::span<const ErrorDetail> details() const { return details_; }

  /// Adds a described struct for the caller to read. It must own its data.
  template <class T>
  Error& detail(T value) & {
    details_.push_back(byname::detail::make_detail(std::move(value)));
    return *this;
  }
  template <class T>
  Error&& detail(T value) && {
    return std::move(detail(std::move(value)));
  }
  /// The first detail that is a `T`.
  template <class T>
  std::optional<T> detail() const {
    return byname::detail::find_detail<T>(details_);
  }

 private:
  Code code_;
  std::vector<ErrorDetail> details_;
};

/// A value, or the failure that stands in its place. Reading a missing value throws `Error`.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status failure) : status_(std::move(failure)) {
    if (status_.ok()) status_ = Status(Code::internal, "a Result needs a value or a failure");
  }
  Result(const Error& failure) : status_(failure) {}

  bool ok() const { return status_.ok(); }
  const Status& status() const { return status_; }

  T& value() & { return status_.check(), *value_; }
  const T& value() const& { return status_.check(), *value_; }
  T value() && { return status_.check(), std::move(*value_); }
  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T operator*() && { return std::move(*this).value(); }
  T* operator->() { return std::addressof(value()); }
  const T* operator->() const { return std::addressof(value()); }

 private:
  Status status_;
  std::optional<T> value_;
};

}  // namespace byname
