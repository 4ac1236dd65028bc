#include <algorithm>
#include <byname/codec/scratch.hpp>
#include <cstring>

namespace byname {
namespace {

constexpr std::size_t first_chunk_size = 400;
/// Chunks stop doubling here, so a small request after a huge one takes little.
constexpr std::size_t largest_usual_chunk = std::size_t{64} << 10U;

}  // namespace

struct Scratch::Chunk {
  Chunk* previous;
  std::size_t size;
  void* free;
  std::size_t room;
};

struct Scratch::Values {
  Values* previous;
  Type type;
  std::byte* first;
  std::size_t built;
};

void* Scratch::allocate(std::size_t size, std::size_t alignment) {
  if (chunks_ == nullptr || std::align(alignment, size, chunks_->free, chunks_->room) == nullptr) {
    const std::size_t usual =
        chunks_ == nullptr ? first_chunk_size : std::min(2 * chunks_->size, largest_usual_chunk);
    const std::size_t total = std::max(usual, sizeof(Chunk) + alignment + size);
    auto* chunk = static_cast<Chunk*>(memory_->allocate(total));
    chunks_ = ::new (chunk) Chunk{chunks_, total, chunk + 1, total - sizeof(Chunk)};
    std::align(alignment, size, chunks_->free, chunks_->room);
  }
  chunks_->room -= size;
  return std::exchange(chunks_->free, static_cast<std::byte*>(chunks_->free) + size);
}

std::string_view Scratch::keep(std::string_view bytes) {
  if (bytes.empty()) return {};
  void* copy = std::memcpy(allocate(bytes.size()), bytes.data(), bytes.size());
  return {static_cast<const char*>(copy), bytes.size()};
}

void* Scratch::make(Type type, std::size_t count) {
  auto* first = static_cast<std::byte*>(allocate(type.size() * count, type.alignment()));
  if (type.data().starts_zeroed) return std::memset(first, 0, type.size() * count);
  values_ = ::new (allocate(sizeof(Values), alignof(Values))) Values{values_, type, first, 0};
  for (auto& built = values_->built; built < count; ++built) {
    type.construct(first + built * type.size());
  }
  return first;
}

void Scratch::release() {
  for (; values_ != nullptr; values_ = values_->previous) {
    if (values_->type.data().destroy == nullptr) continue;
    for (std::size_t i = values_->built; i-- > 0;) {
      values_->type.destroy(values_->first + i * values_->type.size());
    }
  }
  while (chunks_ != nullptr) {
    Chunk* chunk = std::exchange(chunks_, chunks_->previous);
    memory_->deallocate(chunk, chunk->size);
  }
}

}  // namespace byname
