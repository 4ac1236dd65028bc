#include <byname/execution/files.hpp>
#include <byname/net/setting_file.hpp>
#include <byname/reflection/names.hpp>
#include <system_error>

namespace byname::detail {

SettingFile::SettingFile(std::string_view flag, const std::string& path)
    : label_(std::string(flag) + ' ' + quoted(path)) {
  constexpr std::size_t largest = std::size_t{64} << 20U;
  std::optional<std::string> text = read_file(path, largest);
  if (!text) refuse(std::generic_category().message(errno));
  if (text->size() > largest) refuse("the file is over 64 MiB");
  text_ = std::move(*text);
}

void SettingFile::refuse(std::string_view fault) const {
  throw std::runtime_error(label_ + ": " + std::string(fault));
}

}  // namespace byname::detail
