#include "jsonrpc/json_exchange.hpp"

#include <byname/reflection/names.hpp>

namespace byname::detail {

void JsonExchange::on_data(std::string_view bytes) {
  if (!has_content_type_) return response_.fail(415, {wrong_content_type("")});
  const std::size_t size = std::max(body_.size() + bytes.size(), declared_size_);
  if (Status s = lane_.check_message_size(size); !s.ok()) {
    return response_.fail(413, {std::move(s)});
  }
  if (Status s = hold_.try_set(size); !s.ok()) return response_.fail(429, {std::move(s)});
  body_.reserve(size - body_.size());
  body_.append(bytes);
}

Status wrong_content_type(std::string_view given) {
  return {Code::invalid_argument, "content-type: expected application/json, got " + quoted(given)};
}

}  // namespace byname::detail
