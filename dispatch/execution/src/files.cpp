#include <array>
#include <byname/execution/files.hpp>
#include <cstdio>
#include <memory>

namespace byname::detail {

std::optional<std::string> read_file(const std::string& path, std::size_t most_bytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             &std::fclose);
  if (!file) return std::nullopt;
  std::string text;
  for (std::array<char, 4096> part; std::feof(file.get()) == 0 && text.size() <= most_bytes;) {
    text.append(part.data(), std::fread(part.data(), 1, part.size(), file.get()));
    if (std::ferror(file.get()) != 0) return std::nullopt;
  }
  return text;
}

}  // namespace byname::detail
