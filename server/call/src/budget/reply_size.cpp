#include <byname/call/budget/reply_size.hpp>

namespace byname::detail {
namespace {

/// The most that a number or a time takes in any format.
constexpr std::size_t longest_scalar = 32;

/// Adds the longest encoding to `total`, and stops once that reaches `most`.
void add_longest(Type declared, int depth, std::size_t most, std::size_t& total) {
  const Type type = declared.wire();
  const Kind kind = type.kind();
  const bool unbounded = kind == Kind::string || kind == Kind::bytes || kind == Kind::map ||
                         kind == Kind::array || kind == Kind::json ||
                         (kind == Kind::list && type.length() == 0);
  // Only a type that holds itself goes so deep.
  constexpr int deepest = 32;
  if (unbounded || depth > deepest) total = most;
  if (total >= most) return;

  std::size_t element = 0;
  if (kind == Kind::list || kind == Kind::optional) {
    add_longest(type.element(), depth + 1, most, element);
  }
  const std::size_t count = std::max<std::size_t>(type.length(), 1);
  total += longest_scalar + (element > most / count ? most : element * count);
  for (const Field& field : type.fields()) {
    total += field.name.size();
    add_longest(field.type, depth + 1, most, total);
  }
}

}  // namespace

void ReplySize::guess(Type type, std::size_t most) {
  most = std::min<std::size_t>(most, INT32_MAX);
  std::size_t longest = 0;
  add_longest(type, 0, most, longest);
  guess(std::min(longest, most));
}

void ReplySize::guess(std::size_t bytes) {
  bytes_ = unless_small(std::min<std::size_t>(bytes, INT32_MAX)) | guessed;
}

}  // namespace byname::detail
