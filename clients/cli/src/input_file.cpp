#include "input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <byname/reflection/names.hpp>
#include <cstring>

namespace byname::cli {

InputFile::InputFile(std::string path)
    : path_(std::move(path)),
      descriptor_(path_ == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail();
}

InputFile::~InputFile() { close(descriptor_); }

std::string_view InputFile::read_some() {
  const ssize_t count = read(descriptor_, piece_.data(), piece_.size());
  if (count < 0) fail();
  return {piece_.data(), static_cast<std::size_t>(count)};
}

std::string InputFile::read_all() {
  std::string text;
  if (struct stat file{}; fstat(descriptor_, &file) == 0) {
    check_size(file.st_size);
    text.reserve(file.st_size);
  }
  for (std::string_view piece = read_some(); !piece.empty(); piece = read_some()) {
    check_size(text.size() + piece.size());
    text += piece;
  }
  return text;
}

void InputFile::check_size(std::size_t size) const {
  if (size <= largest_value) return;
  throw std::invalid_argument(
      fmt::format("{} holds a value over {} MiB", byname::quoted(path_), largest_value >> 20U));
}

void InputFile::fail() const {
  const char* const cause = std::strerror(errno);
  throw std::invalid_argument(fmt::format("cannot read {}: {}", byname::quoted(path_), cause));
}

}  // namespace byname::cli
