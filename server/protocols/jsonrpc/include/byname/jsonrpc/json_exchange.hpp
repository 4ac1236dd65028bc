#pragma once

#include <byname/call/body_exchange.hpp>
#include <byname/call/http_route.hpp>
#include <byname/jsonrpc/json_response.hpp>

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

/// Checks a request's head. Nothing if it has answered, with a refusal or to a preflight.
std::optional<JsonRequest> admit_json_request(const Request& request, Responder& responder,
                                              Dialect dialect);
void refuse_json_request(const Request& request, Responder& responder, Dialect dialect,
                         int http_status, const Status& reason);

/// A request whose body is JSON.
class JsonExchange : public BodyExchange {
 public:
  void on_data(std::string_view bytes) final;

 protected:
  explicit JsonExchange(JsonRequest request)
      : BodyExchange(request.lane, request.response.responder(), request.declared_size),
        response_(std::move(request.response)),
        spec_(std::move(request.spec)),
        may_have_body_(request.may_have_body) {}

  JsonResponse response_;
  CallSpec spec_;

 private:
  void refuse_body(int http_status, Status reason) final {
    response_.fail(http_status, {std::move(reason)});
  }

  const bool may_have_body_;
};

}  // namespace byname::detail
