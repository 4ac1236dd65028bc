#pragma once

#include <byname/call/call.hpp>

#include "json_response.hpp"

namespace byname::detail {

/// What a request's head settled, before its body.
struct JsonRequest {
  Lane& lane;
  JsonResponse response;
  /// For each of its calls, which adds the name.
  CallSpec spec;
  /// False if it may come from a web page, and does not say that it is JSON.
  bool may_have_body;
  /// Of the body; 0 if the head does not say.
  std::size_t declared_size;
};

/// Gathers a request's body, within the limits.
class JsonExchange : public Exchange {
 public:
  void on_data(std::string_view bytes) final;

 protected:
  explicit JsonExchange(JsonRequest request)
      : lane_(request.lane),
        response_(std::move(request.response)),
        spec_(std::move(request.spec)),
        may_have_body_(request.may_have_body),
        declared_size_(request.declared_size) {}

  /// Where the body is counted while it arrives. Call `let_body_come` once that has waited for
  /// room.
  virtual Intake& intake() = 0;
  void let_body_come();

  Lane& lane_;
  JsonResponse response_;
  CallSpec spec_;
  Buffer body_;

 private:
  std::size_t most_bytes() const;

  const bool may_have_body_;
  const std::size_t declared_size_;
};

/// The refusal of a body that is not declared to be JSON, which is HTTP's 415.
Status wrong_content_type(std::string_view given);

}  // namespace byname::detail
