#include "http1/request_parser.hpp"

// Beast 1.81 wrongly asserts when the last chunk of an empty body arrives in pieces.
#define BOOST_DISABLE_ASSERTS
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <byname/http/exchange.hpp>
#include <byname/reflection/names.hpp>

namespace byname::detail {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;

/// Beast's parser serves one message.
class OneRequest final : public http::basic_parser<true> {
 public:
  explicit OneRequest(ParsedHead& head) : head_(head) {
    // A head that is too large is read all the same if it has come whole, so that its refusal can
    // take the form that its sender understands.
    header_limit(UINT32_MAX);
    // The handler knows its own limit, and names it.
    body_limit(boost::none);
  }

  std::string_view take_body() { return std::exchange(body_, {}); }

  /// Why a proxy and this server might disagree about the request; empty if they cannot.
  std::string_view ambiguity() const {
    if (hosts_ > 1 || (hosts_ == 0 && head_.is_http11)) return "it needs exactly one Host header";
    if (unknown_coding_) return "the only Transfer-Encoding served is HTTP/1.1's chunked";
    return {};
  }

 private:
  using Text = beast::string_view;
  using Failure = beast::error_code;

  void on_request_impl(http::verb, Text method, Text target, int version, Failure&) override {
    head_.method = method;
    head_.host.clear();
    head_.is_http11 = version == 11;
    head_.expects_continue = false;
    // A request through a proxy may give the whole URL, whose host then counts.
    const std::size_t scheme_end = target.starts_with('/') ? Text::npos : target.find("://");
    if (scheme_end != Text::npos) {
      target.remove_prefix(scheme_end + 3);
      head_.host = target.substr(0, target.find('/'));
      target.remove_prefix(head_.host.size());
    }
    head_.path = target.empty() ? "/" : target;
  }

  void on_field_impl(http::field field, Text name, Text value, Failure&) override {
    // Trailers come too late to be metadata.
    if (is_header_done()) return;
    if (field == http::field::host) {
      if (++hosts_ == 1 && head_.host.empty()) head_.host = value;
      return;
    }
    if (field == http::field::transfer_encoding) {
      unknown_coding_ |= !head_.is_http11 || !beast::iequals(value, "chunked");
    } else if (field == http::field::expect) {
      head_.expects_continue = head_.is_http11 && beast::iequals(value, "100-continue");
    }
    Buffer key(name);
    std::ranges::transform(name, key.data(), lower);
    add_request_header(head_.headers, key.view(), value);
  }

  void on_header_impl(Failure&) override {
    head_.keep_alive = keep_alive();
    head_.body_size = chunked() ? std::nullopt : std::optional(content_length().value_or(0));
  }

  std::size_t on_body_impl(Text body, Failure&) override { return (body_ = body).size(); }
  std::size_t on_chunk_body_impl(std::uint64_t, Text body, Failure&) override {
    return (body_ = body).size();
  }

  void on_response_impl(int, Text, int, Failure&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Failure&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Failure&) override {}
  void on_finish_impl(Failure&) override {}
  // Newer Beast gives trailers to this, and 1.81 has no such function to override.
  void on_trailer_field_impl(http::field, Text, Text, Failure&) {}

  ParsedHead& head_;
  std::string_view body_;
  int hosts_ = 0;
  bool unknown_coding_ = false;
};

}  // namespace

class RequestParser::Impl {
 public:
  using Kind = Step::Kind;

  explicit Impl(std::size_t max_header_bytes)
      : limit_(std::min<std::size_t>(max_header_bytes, UINT32_MAX)) {}

  Step next(std::string_view& input) {
    if (!request && !begin(input)) return {Kind::needs_more};
    const bool in_head = !request->is_header_done();
    beast::error_code error;
    const std::size_t used =
        request->put(boost::asio::const_buffer(input.data(), input.size()), error);
    input.remove_prefix(used);
    if (error && error != http::error::need_more) {
      reason_ = error.message();
      return {Kind::malformed, reason_};
    }
    // What is left unread may also be a chunk's header, or trailers.
    head_bytes_ = in_head ? head_bytes_ + used : 0;
    if (head_bytes_ + (error ? input.size() : 0) > limit_) {
      return {Kind::head_too_large};
    }
    if (error) return {Kind::needs_more};
    if (const auto reason = request->ambiguity(); !reason.empty()) return {Kind::malformed, reason};
    const Step step{in_head ? Kind::head : Kind::body, request->take_body(), request->is_done()};
    if (step.ends_request) request.reset();
    return step;
  }

  ParsedHead head;
  std::optional<OneRequest> request;

 private:
  bool begin(std::string_view& input) {
    // Some clients send an empty line after a body.
    input.remove_prefix(std::min(input.find_first_not_of("\r\n"), input.size()));
    if (input.empty()) return false;
    head.headers = {};
    head.method.clear();
    head.path.clear();
    head_bytes_ = 0;
    request.emplace(head);
    return true;
  }

  const std::uint32_t limit_;
  std::size_t head_bytes_ = 0;
  std::string reason_;
};

RequestParser::RequestParser(std::size_t max_header_bytes)
    : impl_(std::make_unique<Impl>(max_header_bytes)) {}

RequestParser::~RequestParser() = default;

RequestParser::Step RequestParser::next(std::string_view& input) { return impl_->next(input); }

ParsedHead& RequestParser::head() { return impl_->head; }

bool RequestParser::inside_request() const { return impl_->request.has_value(); }

std::string_view reason_phrase(int status) {
  return http::obsolete_reason(static_cast<http::status>(status));
}

}  // namespace byname::detail
