#pragma once

#include "jsonrpc/json_response.hpp"
#include "pipeline/call.hpp"

namespace byname::detail {

/// What a request's head settled, before its body.
struct JsonRequest {
  Lane& lane;
  JsonResponse response;
  /// For each of its calls, which adds the name.
  CallSpec spec;
  /// If not, it may have no body.
  bool has_content_type;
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
        hold_(lane_, *spec_.origin->peer),
        has_content_type_(request.has_content_type),
        declared_size_(request.declared_size) {}

  Lane& lane_;
  JsonResponse response_;
  CallSpec spec_;
  Buffer body_;
  Hold hold_;

 private:
  const bool has_content_type_;
  const std::size_t declared_size_;
};

/// The refusal of a body that is not declared to be JSON, which is HTTP's 415.
Status wrong_content_type(std::string_view given);

}  // namespace byname::detail
