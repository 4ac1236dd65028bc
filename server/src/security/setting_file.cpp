#include "security/setting_file.hpp"

#include <array>
#include <byname/reflection/names.hpp>
#include <fstream>

namespace byname::detail {

SettingFile::SettingFile(std::string_view flag, const std::string& path)
    : label_(std::string(flag) + ' ' + quoted(path)) {
  constexpr std::size_t largest = std::size_t{64} << 20U;
  std::ifstream file(path, std::ios::binary);
  for (std::array<char, 4096> part; file && text_.size() <= largest;) {
    text_.append(part.data(), file.read(part.data(), part.size()).gcount());
  }
  if (text_.size() > largest) refuse("the file is over 64 MiB");
  if (!file.eof()) refuse(std::generic_category().message(errno));
}

void SettingFile::refuse(std::string_view fault) const {
  throw std::runtime_error(label_ + ": " + std::string(fault));
}

}  // namespace byname::detail
