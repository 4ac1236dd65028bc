#pragma once

#include <sstream>
#include <string>
#include <vector>

namespace byname::cli {

/// `shop.v1` gives `shop` and `v1`.
inline std::vector<std::string> package_parts(const std::string& package) {
  std::vector<std::string> parts;
  std::istringstream text(package);
  for (std::string part; std::getline(text, part, '.');) parts.push_back(part);
  return parts;
}

}  // namespace byname::cli
