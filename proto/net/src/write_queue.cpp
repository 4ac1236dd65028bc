#include <byname/net/write_queue.hpp>
#include <climits>

namespace byname::detail {

void WriteQueue::append(std::shared_ptr<const Buffer> owner, std::string_view bytes) {
  filling_.shared.push_back({std::move(owner), bytes, filling_.copied.size()});
  size_ += bytes.size();
}

std::span<const iovec> WriteQueue::front() {
  if (pieces_.empty()) {
    std::swap(filling_, sending_);
    const auto add = [this](std::string_view bytes) {
      if (!bytes.empty()) pieces_.push_back({const_cast<char*>(bytes.data()), bytes.size()});
    };
    const std::string_view copied = sending_.copied.view();
    std::size_t from = 0;
    for (const Batch::Shared& piece : sending_.shared) {
      add(copied.substr(from, piece.after - from));
      add(piece.bytes);
      from = piece.after;
    }
    add(copied.substr(from));
  }
  const auto rest = std::span(pieces_).subspan(next_piece_);
  return rest.first(std::min<std::size_t>(rest.size(), IOV_MAX));
}

void WriteQueue::consume(std::size_t bytes) {
  size_ -= bytes;
  while (bytes > 0) {
    iovec& piece = pieces_[next_piece_];
    const std::size_t taken = std::min(bytes, piece.iov_len);
    piece.iov_base = static_cast<char*>(piece.iov_base) + taken;
    piece.iov_len -= taken;
    bytes -= taken;
    if (piece.iov_len > 0) continue;
    ++next_piece_;
    if (next_shared_ == sending_.shared.size()) continue;
    Batch::Shared& shared = sending_.shared[next_shared_];
    if (piece.iov_base == std::to_address(shared.bytes.end())) {
      shared.owner = nullptr;
      ++next_shared_;
    }
  }
  if (next_piece_ < pieces_.size()) return;
  pieces_.clear();
  next_piece_ = next_shared_ = 0;
  sending_.copied = {};
  sending_.shared.clear();
}

}  // namespace byname::detail
