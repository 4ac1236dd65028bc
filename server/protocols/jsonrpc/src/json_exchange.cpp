#include "json_exchange.hpp"

#include <byname/reflection/names.hpp>

namespace byname::detail {

void JsonExchange::on_data(std::string_view bytes) {
  if (!may_have_body_) return response_.fail(415, {wrong_content_type("")});
  const std::size_t size = body_.size() + bytes.size();
  if (Status s = lane_.check_message_size(size); !s.ok()) {
    return response_.fail(413, {std::move(s)});
  }
  Intake& room = intake();
  if (std::max(size, declared_size_) > small_message_bytes) room.ask(most_bytes());
  try {
    if (!room.waiting()) body_.reserve(std::max(size, declared_size_) - body_.size());
    body_.append(bytes);
  } catch (const std::bad_alloc&) {
    return response_.fail(429, {out_of_memory()});
  }
  if (room.granted()) return let_body_come();
  if (!room.waiting()) return;
  if (!room.arrived_early(size)) return response_.fail(429, {lane_.refuse_for_memory()});
  response_.responder().pause_request();
}

std::size_t JsonExchange::most_bytes() const {
  return declared_size_ != 0 ? declared_size_ : lane_.options().max_message_bytes;
}

void JsonExchange::let_body_come() {
  // One byte more shows a body of no declared size to be too large.
  response_.responder().expect_request(most_bytes() - body_.size() + (declared_size_ == 0 ? 1 : 0));
  response_.responder().resume_request();
}

Status wrong_content_type(std::string_view given) {
  return {Code::invalid_argument, "content-type: expected application/json, got " + quoted(given)};
}

}  // namespace byname::detail
