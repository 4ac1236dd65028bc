#pragma once

#include <byname/memory/buffer.hpp>
#include <byname/reflection/scalars.hpp>
#include <byname/reflection/status.hpp>

namespace byname::detail {

struct Header {
  std::string_view key;
  std::string_view value;
};

/// HTTP headers or trailers, in order, packed into one buffer. Keys are lower case.
class HeaderBlock {
 public:
  class Iterator {
   public:
    explicit Iterator(const char* entry) : entry_(entry) {}
    Header operator*() const {
      const auto [key_size, value_size] = load<Sizes>(entry_);
      const char* key = entry_ + sizeof(Sizes);
      return {{key, key_size}, {key + key_size, value_size}};
    }
    Iterator& operator++() {
      entry_ = std::to_address((**this).value.end());
      return *this;
    }
    bool operator==(const Iterator&) const = default;

   private:
    const char* entry_;
  };

  Iterator begin() const { return Iterator(entries_.data()); }
  Iterator end() const { return Iterator(entries_.data() + entries_.size()); }
  bool empty() const { return entries_.empty(); }
  std::size_t byte_size() const { return entries_.size(); }

  void add(std::string_view key, std::string_view value) {
    const Sizes sizes{static_cast<std::uint32_t>(key.size()),
                      static_cast<std::uint32_t>(value.size())};
    entries_.reserve(sizeof sizes + key.size() + value.size());
    entries_.append({reinterpret_cast<const char*>(&sizes), sizeof sizes});
    entries_.append(key);
    entries_.append(value);
  }

  void add(const HeaderBlock& more) { entries_.append(more.entries_.view()); }

  /// The first value of `key`.
  std::optional<std::string_view> find(std::string_view key) const {
    for (const Header entry : *this) {
      if (entry.key == key) return entry.value;
    }
    return std::nullopt;
  }

 private:
  struct Sizes {
    std::uint32_t key;
    std::uint32_t value;
  };

  Buffer entries_;
};

/// Keys that end in "-bin" have binary values, which HTTP carries in base64.
inline bool is_binary_key(std::string_view key) { return key.ends_with("-bin"); }

/// HTTP does not count blanks at the ends of a value as part of it.
inline std::string_view without_blanks(std::string_view value) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!value.empty() && is_blank(value.front())) value.remove_prefix(1);
  while (!value.empty() && is_blank(value.back())) value.remove_suffix(1);
  return value;
}

/// Whether a method may send this: gRPC can carry it, and no protocol gives the key a meaning.
Status check_reply_metadata(std::string_view key, std::string_view value);

}  // namespace byname::detail
