#include <algorithm>
#include <byname/memory/output.hpp>
#include <utility>

namespace byname {

std::string StringOutput::take() {
  bytes_.resize(std::exchange(size_, 0));
  data_ = nullptr;
  capacity_ = 0;
  return std::exchange(bytes_, {});
}

void StringOutput::grow(std::size_t needed) {
  bytes_.resize(std::max({needed, 2 * capacity_, std::size_t{64}}));
  data_ = bytes_.data();
  capacity_ = bytes_.size();
}

}  // namespace byname
