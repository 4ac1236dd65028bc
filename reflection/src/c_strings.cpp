#include <fmt/format.h>

#include <byname/reflection/detail/thunk.hpp>

// Text that ends at its first NUL: `const char*`, and paths.

namespace byname::detail {

void refuse_nul(std::string_view text) {
  if (const std::size_t at = text.find('\0'); at != std::string_view::npos) {
    throw std::invalid_argument(
        fmt::format("expected a string with no NUL, got one at byte {}", at));
  }
}

const char* c_string_argument(const std::string& text, std::size_t position) {
  try {
    refuse_nul(text);
  } catch (const std::invalid_argument& refusal) {
    throw RefusedArgument{position, refusal.what()};
  }
  return text.c_str();
}

}  // namespace byname::detail
