#pragma once

#include <byname/call/call.hpp>
#include <byname/http/exchange.hpp>

namespace byname::detail {

/// Gathers a request's body, within the limits, for a protocol that needs it whole.
class BodyExchange : public Exchange {
 public:
  void on_data(std::string_view bytes) override;

 protected:
  /// `declared_size` is 0 if the head does not say.
  BodyExchange(Lane& lane, Responder& responder, std::size_t declared_size)
      : lane_(lane), responder_(responder), declared_size_(declared_size) {}

  /// Where the body is counted while it arrives. Call `let_body_come` once that has waited for
  /// room.
  virtual Intake& intake() = 0;
  /// Ends the response.
  virtual void refuse_body(int http_status, Status reason) = 0;
  void let_body_come();

  Lane& lane_;
  Responder& responder_;
  Buffer body_;

 private:
  std::size_t most_bytes() const;

  const std::size_t declared_size_;
};

}  // namespace byname::detail
