#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace byname::json {

/// Which of a struct's fields were given. It allocates only past the 64th.
class GivenFields {
 public:
  bool has(std::size_t index) const {
    return index < 64 ? (first_ >> index & 1U) != 0 : index < rest_.size() && rest_[index] != 0;
  }
  /// False if it was there already.
  bool add(std::size_t index) {
    if (has(index)) return false;
    if (index < 64) {
      first_ |= std::uint64_t{1} << index;
    } else {
      rest_.resize(std::max(rest_.size(), index + 1));
      rest_[index] = 1;
    }
    ++count_;
    return true;
  }
  std::size_t count() const { return count_; }

 private:
  std::uint64_t first_ = 0;
  std::size_t count_ = 0;
  std::vector<char> rest_;
};

}  // namespace byname::json
