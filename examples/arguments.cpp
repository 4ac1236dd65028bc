#include <iostream>

#include "demo.hpp"

namespace demo {

std::string grpc_listen_address(const std::vector<std::string>& arguments) {
  const std::string flag = "--grpc-listen";
  const char* variable = std::getenv("BYNAME_GRPC_LISTEN");
  std::string address = variable != nullptr ? variable : "";
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (word->starts_with(flag + '=')) {
      address = word->substr(flag.size() + 1);
    } else if (*word == flag && word + 1 != arguments.end()) {
      address = *++word;
    } else {
      std::cerr << "error: unknown argument " << *word << "; the demo takes " << flag
                << " HOST:PORT and the flags in --help\n";
      std::exit(2);
    }
  }
  return address;
}

}  // namespace demo
