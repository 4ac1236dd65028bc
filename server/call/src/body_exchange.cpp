#include <byname/call/body_exchange.hpp>

namespace byname::detail {

void BodyExchange::on_data(std::string_view bytes) {
  const std::size_t size = body_.size() + bytes.size();
  if (Status s = lane_.check_message_size(size); !s.ok()) return refuse_body(413, std::move(s));
  Intake& room = intake();
  if (std::max(size, declared_size_) > small_message_bytes) room.ask(most_bytes());
  try {
    if (!room.waiting()) body_.reserve(std::max(size, declared_size_) - body_.size());
    body_.append(bytes);
  } catch (const std::bad_alloc&) {
    return refuse_body(429, out_of_memory());
  }
  if (room.granted()) return let_body_come();
  if (!room.waiting()) return;
  responder_.pause_request();
  if (!room.arrived_early(size)) refuse_body(429, lane_.refuse_for_memory());
}

std::size_t BodyExchange::most_bytes() const {
  return declared_size_ != 0 ? declared_size_ : lane_.options().max_message_bytes;
}

void BodyExchange::let_body_come() {
  // One byte more shows a body of no declared size to be too large.
  responder_.expect_request(most_bytes() - body_.size() + (declared_size_ == 0 ? 1 : 0));
  responder_.resume_request();
}

}  // namespace byname::detail
