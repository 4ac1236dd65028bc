#pragma once

#include <byname/reflection/context.hpp>
#include <byname/reflection/value.hpp>
#include <functional>

// What a program adds to every call; docs/hooks.md has examples. Several I/O threads run these
// functions at once, so they must be thread-safe and must not block.

namespace byname {

/// A request's metadata, in the order sent, with lower-case keys. It notes what is read of it, so
/// that a remembered answer is used only for a request that would have got the same one.
class SentMetadata {
 public:
  using Entry = std::pair<std::string_view, std::string_view>;

  SentMetadata() = default;
  SentMetadata(std::vector<Entry> entries) : entries_(std::move(entries)) {}

  /// The first value of `key`, which may be in any case.
  std::optional<std::string_view> find(std::string_view key) const;

  auto begin() const { return all().begin(); }
  auto end() const { return all().end(); }
  std::size_t size() const { return all().size(); }
  bool empty() const { return all().empty(); }
  const Entry& operator[](std::size_t index) const { return all()[index]; }

  /// The keys that `find` was given, or nothing if the entries were walked.
  const std::optional<std::vector<std::string>>& keys_read() const { return *keys_read_; }

 private:
  using Keys = std::optional<std::vector<std::string>>;

  const std::vector<Entry>& all() const {
    keys_read_->reset();
    return entries_;
  }

  std::vector<Entry> entries_;
  /// Shared with copies, since a function may take its credentials by value.
  std::shared_ptr<Keys> keys_read_ = std::make_shared<Keys>(std::in_place);
};

/// What a request shows of its sender. The views last until `authenticate` returns.
struct Credentials {
  /// Such as `127.0.0.1:40312`.
  std::string_view peer;
  /// The name in a client certificate that the server verified.
  std::optional<std::string_view> certificate_name;
  /// The `authorization` metadata, such as "Bearer abc"; empty if there is none.
  std::string_view authorization;
  SentMetadata metadata;

  /// What follows "Bearer " in `authorization`.
  std::optional<std::string_view> token() const;
};

/// Returns the caller, or nothing if the request shows none; or throws `Error` to refuse it. A
/// caller with an expiry is remembered until then, or until `Server::reload`, for the connection's
/// requests that show the same credentials.
using Authenticate = std::function<std::optional<Caller>(const Credentials&)>;

/// Sees each network call of the program's methods. Either function may be left out.
struct Interceptor {
  /// Runs once the arguments are decoded, and may change them. They are a struct with a field for
  /// each parameter, or no value if the method reads a stream. If it returns a failure or throws,
  /// the method does not run.
  std::function<Status(Context& call, Value arguments)> before = nullptr;
  /// Runs exactly once for each call that reached `before`, in reverse order, once the method is no
  /// longer running. What it throws is logged.
  std::function<void(Context& call, const Status& outcome)> after = nullptr;
};

namespace detail {
std::optional<std::string_view> bearer_token(std::string_view authorization);
}

}  // namespace byname
