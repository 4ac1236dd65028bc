#pragma once

// What the program and its plug-in share.

#include <byname/byname.hpp>

namespace shop {

struct Item {
  std::string sku;
  std::int64_t cents = 0;
};
BOOST_DESCRIBE_STRUCT(Item, (), (sku, cents))

}  // namespace shop

/// Exposes the plug-in's service, or replaces that of an earlier version.
extern "C" [[gnu::visibility("default")]] void start_plugin(byname::Registry& registry,
                                                            bool replacing);
