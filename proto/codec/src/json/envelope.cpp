#include <fmt/format.h>

#include <byname/codec/json_rpc.hpp>
#include <byname/reflection/names.hpp>

#include "json/document.hpp"

namespace byname::json_rpc {
namespace {

using json::Document;
using json::Item;
using json::KeyValue;

enum RequestKey : unsigned { version_key, method_key, params_key, id_key, other_key };
constexpr std::array<std::string_view, other_key> request_keys{"jsonrpc", "method", "params", "id"};

class EnvelopeReader {
 public:
  EnvelopeReader(std::string_view body, Scratch& scratch, Envelope& envelope)
      : scratch_(scratch), envelope_(envelope), document_(body, path_) {}

  Status run() {
    if (document_.read([this](Item& root) { return read_body(root); })) return {};
    envelope_.requests.clear();
    envelope_.failure = document_.malformed() ? parse_error : invalid_request;
    return path_.status();
  }

 private:
  bool read_body(Item& root) {
    envelope_.is_batch = Document::lead(root) == '[';
    document_.allow_levels(envelope_.is_batch ? 2 : 1);
    if (!envelope_.is_batch) return read_request(root);
    const bool read_all = document_.each_element(root, [this](Item& item) {
      if (envelope_.requests.size() < max_batch_calls) return read_request(item);
      return path_.fail(Code::resource_exhausted,
                        fmt::format("a batch may hold at most {} calls", max_batch_calls));
    });
    if (read_all && envelope_.requests.empty()) {
      envelope_.is_batch = false;
      envelope_.requests.push_back({{}, "null", {}, "a batch needs at least one call"});
    }
    return read_all;
  }

  bool read_request(Item& item) {
    RequestObject& request = envelope_.requests.emplace_back();
    if (Document::lead(item) != '{') {
      request = {{}, "null", {}, "a request must be an object"};
      return document_.skip(item);
    }
    unsigned given = 0;
    const bool read_all = document_.each_member(item, [&](KeyValue& member) {
      std::string_view name;
      RequestKey key = other_key;
      if (!read_key(member, key, name)) return false;
      if (request.fault.empty() && (key == other_key || (given >> key & 1U) != 0)) {
        refuse_member(request, key, name);
      }
      given |= 1U << key;
      return read_member(key, member.value(), request);
    });
    if ((given >> version_key & 1U) == 0) refuse(request, R"(a request needs "jsonrpc": "2.0")");
    if ((given >> method_key & 1U) == 0) refuse(request, R"(a request needs a "method")");
    if (!request.fault.empty() && request.id.empty()) request.id = "null";
    return read_all;
  }

  bool read_key(KeyValue& member, RequestKey& key, std::string_view& name) {
    // With each length a constant, these need no call to memcmp.
    const auto is = [&](RequestKey known) {
      name = request_keys[key = known];
      return member.key().unsafe_is_equal(name);
    };
    if (is(version_key) || is(method_key) || is(params_key) || is(id_key)) return true;
    if (!document_.key(member, name)) return false;
    key = static_cast<RequestKey>(std::ranges::find(request_keys, name) - request_keys.begin());
    return true;
  }

  bool read_member(RequestKey key, Item& value, RequestObject& request) {
    const char lead = Document::lead(value);
    std::string_view text;
    switch (key) {
      case version_key:
        if (lead == '"' ? !document_.string(value, text) : !document_.skip(value)) return false;
        if (text != "2.0") refuse(request, R"("jsonrpc" must be "2.0")");
        return true;
      case method_key:
        if (lead != '"') {
          refuse(request, R"("method" must be a string)");
          break;
        }
        if (!document_.string(value, text)) return false;
        request.method = document_.lasting(text, scratch_);
        return true;
      case params_key:
        if (lead == '{' || lead == '[') return document_.skip(value, request.params);
        // Go's clients write null for no parameters.
        if (lead != 'n') refuse(request, R"("params" must be an object or an array)");
        break;
      case id_key:
        if (lead != '{' && lead != '[' && lead != 't' && lead != 'f') {
          return document_.skip(value, request.id);
        }
        refuse(request, R"("id" must be a string, a number or null)");
        break;
      case other_key: break;
    }
    return document_.skip(value);
  }

  /// Ignoring a misspelt "params" or "id" would lose the arguments or the reply.
  [[gnu::cold]] void refuse_member(RequestObject& request, RequestKey key, std::string_view name) {
    request.fault =
        scratch_.keep(key == other_key ? fmt::format("unknown member {}{}", quoted(name),
                                                     suggestion(name, request_keys))
                                       : fmt::format("the member {} is given twice", quoted(name)));
  }

  /// Keeps the first fault.
  static void refuse(RequestObject& request, std::string_view fault) {
    if (request.fault.empty()) request.fault = fault;
  }

  Scratch& scratch_;
  Envelope& envelope_;
  detail::ValuePath path_{Code::invalid_argument};
  Document document_;
};

/// From the bracket after an early `"params":` to the last bracket inside the outermost; or empty.
std::string_view likely_params(std::string_view body) {
  constexpr std::size_t longest_margin = 512;
  constexpr std::string_view key = R"("params")";
  body = json::trimmed(body);
  if (body.size() < 4 * longest_margin || !body.starts_with('{')) return {};
  const std::string_view head = body.substr(0, longest_margin);
  const std::size_t start = head.find_first_of("[{", head.find(key));
  const std::size_t tail_start = body.size() - 1 - longest_margin;
  const std::size_t last = body.substr(tail_start, longest_margin).find_last_of("]}");
  if (start == std::string_view::npos || last == std::string_view::npos) return {};
  return body.substr(start, tail_start + last + 1 - start);
}

}  // namespace

bool Envelope::skim(std::string_view body, Scratch& scratch) {
  const std::string_view params = likely_params(body);
  if (params.empty()) return false;
  const std::size_t start = params.data() - body.data();
  const std::string_view outline = scratch.keep(
      fmt::format("{}[]{}", body.substr(0, start), body.substr(start + params.size())));
  if (!parse(outline, scratch).ok()) return false;
  RequestObject& request = requests.front();
  // The protocol's own methods may never decode their params.
  if (!request.fault.empty() || request.params.data() != outline.data() + start ||
      request.method.starts_with("rpc.")) {
    return false;
  }
  request.params = params;
  return true;
}

Status Envelope::parse(std::string_view body, Scratch& scratch) {
  requests.clear();
  is_batch = false;
  failure = 0;
  return EnvelopeReader(body, scratch, *this).run();
}

}  // namespace byname::json_rpc
