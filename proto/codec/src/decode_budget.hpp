#pragma once

#include <byname/codec/codec.hpp>

#include "value_path.hpp"

namespace byname::detail {

/// A base of the decoders, which bounds what one input can cost and keeps it from spoiling a
/// container. Its functions return false to refuse, with the cause in `path_`.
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
  /// `float_keys` is the container's `float_keys_of`.
  bool admit_key(Type type, Type float_keys, const void* container, const void* key) {
    if (float_keys && !check_orderable(float_keys, key)) return false;
    decoding_.collisions += type.access<ContainerAccess>().collisions(container, key);
    return decoding_.collisions <= decoding_.max_value_bytes / 2 ||
           path_.fail(Code::resource_exhausted,
                      "too many keys collide in the hash table, or come out of order for a flat "
                      "container");
  }

  /// For an array, before anything is allocated. Even one with no elements must not have axes that
  /// a full one could not, since code that sums along them would allocate that much.
  bool admit_shape(Type type, std::span<const std::size_t> shape);

  Decoding& decoding_;
  ValuePath path_{Code::invalid_argument};

 private:
  /// Refuses a key with NaN in it, which a container would take for any other key, or for none.
  bool check_orderable(Type type, const void* key);
};

}  // namespace byname::detail
