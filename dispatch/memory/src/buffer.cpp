#include <byname/memory/buffer.hpp>

namespace byname::detail {

void Buffer::grow(std::size_t needed) {
  constexpr std::size_t smallest = 256;
  Buffer larger;
  larger.data_ = static_cast<char*>(
      BlockPool::lease(std::max({needed, 2 * capacity_, smallest}), Purpose::buffer));
  larger.capacity_ = BlockPool::capacity(larger.data_);
  larger.append(view());
  swap(larger);
}

}  // namespace byname::detail
