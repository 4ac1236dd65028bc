#pragma once

#include <byname/proto/codec.hpp>

#include "value_path.hpp"

namespace byname::detail {

/// A base of both decoders, which bounds what one input can cost. Its functions return false past
/// the limit, with the cause in `path_`.
class DecodeBudget {
 protected:
  explicit DecodeBudget(Decoding& decoding) : decoding_(decoding) {}

  bool charge(std::size_t bytes) {
    decoding_.value_bytes += bytes;
    return decoding_.value_bytes <= decoding_.max_value_bytes ||
           path_.too_large(decoding_.max_value_bytes);
  }

  /// For a key that is about to be added. The standard hashes have no secret, so a sender can
  /// choose keys that all share a bucket, and adding those takes quadratic time.
  bool charge_key(Type type, const void* container, const void* key) {
    collisions_ += type.access<ContainerAccess>().collisions(container, key);
    return collisions_ <= decoding_.max_value_bytes / 2 ||
           path_.fail(Code::resource_exhausted, "too many keys collide in the hash table");
  }

  Decoding& decoding_;
  ValuePath path_{Code::invalid_argument};

 private:
  std::size_t collisions_ = 0;
};

}  // namespace byname::detail
