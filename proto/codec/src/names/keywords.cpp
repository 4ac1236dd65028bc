#include <byname/codec/names/keywords.hpp>

namespace byname {
namespace {

constexpr std::string_view cpp_keywords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue decltype default delete do double dynamic_cast else enum explicit export "
    "extern false float for friend goto if inline int long mutable namespace new noexcept not "
    "not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires "
    "return short signed sizeof static static_assert static_cast struct switch template this "
    "thread_local throw true try typedef typeid typename typeof union unsigned using virtual void "
    "volatile wchar_t while xor xor_eq "
    "BIG_ENDIAN EOF LITTLE_ENDIAN NULL assert errno linux offsetof unix";

constexpr std::string_view java_keywords =
    "_ abstract assert boolean break byte case catch char class const continue default do double "
    "else enum extends false final finally float for goto if implements import instanceof int "
    "interface long native new null package private protected public return short static strictfp "
    "super switch synchronized this throw throws transient true try void volatile while";

constexpr std::string_view python_keywords =
    "False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield";

}  // namespace

bool is_keyword(Language language, std::string_view name) {
  if (language == Language::cpp) return is_one_of(name, cpp_keywords);
  return is_one_of(name, language == Language::java ? java_keywords : python_keywords);
}

bool is_one_of(std::string_view name, std::string_view words) {
  for (auto at = words.find(name); at != std::string_view::npos; at = words.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

}  // namespace byname
