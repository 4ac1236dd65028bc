#pragma once

#include <boost/container/small_vector.hpp>
#include <byname/codec/scratch.hpp>
#include <byname/http/metadata.hpp>

namespace byname::detail {

/// A response's headers or trailers as HTTP carries them. It points at what it is given.
class ReplyHeaders {
 public:
  void add(std::string_view key, std::string_view value) { list_.push_back({key, value}); }
  /// With binary values in base64.
  void add(const HeaderBlock& metadata);
  void add_copy(std::string_view key, std::string_view value) { add(key, encoded_.keep(value)); }
  /// A copy of the value, in base64 if its key is binary.
  void add_encoded(std::string_view key, std::string_view value);
  /// As gRPC spells it.
  void add_status(const Status& status);

  std::span<const Header> list() const { return {list_.data(), list_.size()}; }

 private:
  boost::container::small_vector<Header, 8> list_;
  Scratch encoded_{pooled_memory()};
};

/// Reads `grpc-message`, or part of a URL. A '%' that starts no escape stands for itself.
std::string percent_decoded(std::string_view text);

}  // namespace byname::detail
