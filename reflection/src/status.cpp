#include <array>
#include <byname/reflection/status.hpp>

namespace byname {

std::string_view code_name(Code code) {
  static constexpr std::array<std::string_view, code_count> names{"OK",
                                                                  "CANCELLED",
                                                                  "UNKNOWN",
                                                                  "INVALID_ARGUMENT",
                                                                  "DEADLINE_EXCEEDED",
                                                                  "NOT_FOUND",
                                                                  "ALREADY_EXISTS",
                                                                  "PERMISSION_DENIED",
                                                                  "RESOURCE_EXHAUSTED",
                                                                  "FAILED_PRECONDITION",
                                                                  "ABORTED",
                                                                  "OUT_OF_RANGE",
                                                                  "UNIMPLEMENTED",
                                                                  "INTERNAL",
                                                                  "UNAVAILABLE",
                                                                  "DATA_LOSS",
                                                                  "UNAUTHENTICATED"};
  const auto index = static_cast<std::size_t>(code);
  return index < names.size() ? names[index] : "UNKNOWN";
}

Status::Status(Code code, std::string message) : Status(code, std::move(message), {}) {}

Status::Status(Code code, std::string message, std::vector<ErrorDetail> details) {
  if (code > Code::unauthenticated) code = Code::unknown;
  if (code != Code::ok) failure_.reset(new Failure{code, std::move(message), std::move(details)});
}

Status::Status(const Error& error)
    : Status(error.code(), error.what(), {error.details().begin(), error.details().end()}) {}

Status::Status(const Status& other)
    : failure_(other.ok() ? nullptr : new Failure(*other.failure_)) {}

Status& Status::operator=(const Status& other) {
  if (this != &other) *this = Status(other);
  return *this;
}

void Status::discard(Failure* failure) noexcept { delete failure; }

void Status::raise(const Failure& failure) {
  throw Error(Status(failure.code, failure.message, failure.details));
}

Error::Error(const Status& failure) : Error(failure.code(), std::string(failure.message())) {
  details_.assign(failure.details().begin(), failure.details().end());
}

}  // namespace byname
