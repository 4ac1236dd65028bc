#include <fmt/format.h>

#include <byname/call/built_in_names.hpp>
#include <byname/codec/json_rpc.hpp>
#include <byname/jsonrpc/text_reply.hpp>
#include <byname/mcp/tool_server.hpp>
#include <byname/mcp/transaction.hpp>
#include <byname/reflection/type_of.hpp>

#include "orphan.hpp"
#include "results.hpp"

namespace byname::mcp {
namespace {

using detail::Buffer;
using detail::Call;
using detail::Outcome;

// A stream is collected up to these. Clients commonly give up after a minute.
constexpr std::size_t most_items = 1000;
constexpr std::size_t most_item_bytes = std::size_t{1} << 20U;
constexpr std::chrono::seconds longest_stream(30);
/// That time leaves out a wait for memory or for a turn, whose end is looked for this often.
constexpr std::chrono::milliseconds start_check_interval(500);

/// A dot becomes a dash too, so that each method answers to one name.
std::string method_named(std::string_view tool, const detail::Pipeline& pipeline) {
  if (tool.find("--") != std::string_view::npos) {
    return ToolServer::of(pipeline).long_names.method_of(tool).value_or(std::string(tool));
  }
  std::string method(tool);
  if (tool.size() > longest_tool_name) return method + '-';
  for (char& c : method) c = c == '-' ? '.' : c == '.' ? '-' : c;
  return method;
}

}  // namespace

Transaction::Transaction(detail::Lane& lane, detail::CallSpec spec, Carrier carrier,
                         Listener& listener)
    : lane_(lane), spec_(std::move(spec)), carrier_(carrier), listener_(&listener) {}

Transaction::~Transaction() {
  leave_session();
  if (call_ != nullptr) call_->abandon();
}

// The request.

void Transaction::start(std::string_view text) {
  Scratch scratch(detail::pooled_memory());
  ClientMessage message;
  Fault fault = message.parse(text, scratch);
  if (fault.code == 0 && carrier_ == Carrier::http) {
    fault = message.check_headers(spec_.origin->metadata);
  }
  if (fault.code == 0) fault = message.check_revision();
  if (fault.code != 0) {
    Reply reply{400, {}, {}};
    write_fault(message, fault, reply.json);
    return listener_->on_reply(reply);
  }
  id_ = message.id;
  stateless_ = message.is_stateless();
  begins_session_ = carrier_ == Carrier::http && message.method == "initialize";
  if (!message.calls_a_tool()) return ask_server(text);
  call_tool(*message.tool, message.arguments.value_or(""));
}

void Transaction::ask_server(std::string_view text) {
  const bool int64_as_strings = spec_.format == Format::json_with_int64_strings;
  spec_.name = detail::mcp_answer_name;
  spec_.format = Format::protobuf;
  const Result<Call*> call = Call::open(lane_, spec_, *this);
  if (!call.ok()) {
    const detail::Failure failure{call.status()};
    return refuse(http_status_for(failure), json_rpc::invalid_request, failure);
  }
  call_ = *call;
  // The text is field 1, as a bare result is, and the flag is field 2.
  Buffer request;
  std::ignore = protobuf_codec(type_of<std::string_view>())->encode(&text, request);
  if (int64_as_strings) request.append("\x10\x01");
  call_->run(request.view());
}

void Transaction::call_tool(std::string_view tool, std::string_view arguments) {
  const std::string method = method_named(tool, lane_.pipeline());
  spec_.name = method;
  spec_.carries = detail::Carries::all_streams;
  const Result<Call*> call = Call::open(lane_, spec_, *this);
  if (!call.ok()) return refuse_tool(tool, call.status());
  if ((*call)->route().built_in || !is_tool((*call)->signature())) {
    (*call)->abandon();
    const Status reason(Code::unimplemented, method + " cannot be used as a tool");
    return refuse(200, json_rpc::invalid_params, {reason});
  }
  call_ = *call;
  shape_ = result_shape(call_->signature());
  if (shape_ == ResultShape::items) {
    items_ = std::make_unique<detail::GatheredItems>(*call_);
    if (!spec_.deadline) lane_.loop().set_timer(*this, lane_.now() + start_check_interval);
  }
  const auto session = spec_.origin->metadata.find(session_header);
  if (session && !stateless_ && carrier_ == Carrier::http) {
    const Caller* caller = call_->permit().caller();
    SessionCalls& calls = ToolServer::of(lane_.pipeline()).session_calls;
    place_ = calls.enter({caller != nullptr ? caller->name : "", std::string(*session), id_}, lane_,
                         *this);
    session_calls_ = &calls;
  }
  call_->run(arguments);
}

void Transaction::refuse_tool(std::string_view tool, const Status& refusal) {
  if (refusal.code() != Code::unimplemented) {
    return refuse(detail::http_status_for({refusal}), json_rpc::invalid_request, {refusal});
  }
  refuse(200, json_rpc::invalid_params,
         {ToolServer::of(lane_.pipeline()).unknown_tool(tool, spec_.origin->caller.get())});
}

void Transaction::refuse(int http_status, int code, const detail::Failure& failure) {
  Reply reply{http_status, {}, {}};
  write_json_rpc_error(id_, code, failure, reply.json);
  listener_->on_reply(reply);
}

// While it runs.

void Transaction::on_messages(const detail::HeaderBlock& /*headers*/, Buffer messages) {
  for (std::string_view rest = messages.view(); !rest.empty();) {
    if (items_->count() == most_items) return stop_stream("a result holds no more items");
    if (items_->text().size() >= most_item_bytes)
      return stop_stream("a result holds no more bytes");
    items_->add(detail::pop_message(rest).bytes);
  }
  items_->ask_for_more(messages.size());
}

void Transaction::expire() {
  if (!is_timing_stream_) {
    is_timing_stream_ = call_->has_started();
    const std::chrono::milliseconds wait =
        is_timing_stream_ ? longest_stream : start_check_interval;
    lane_.loop().set_timer(*this, lane_.now() + wait);
    return;
  }
  stop_stream(fmt::format("it had run for {} seconds", longest_stream.count()));
}

void Transaction::stop_stream(std::string reason) {
  stopped_because_ = std::move(reason);
  call_->fail({Code::cancelled, "the stream was stopped, as " + stopped_because_});
}

void Transaction::cancel() {
  is_unheard_ = true;
  if (call_ != nullptr) call_->fail({Code::cancelled, "the caller cancelled the call"});
}

void Transaction::drain() {
  if (call_ != nullptr) call_->drain();
}

void Transaction::disconnect(std::unique_ptr<Transaction> transaction) {
  detail::Lane& lane = transaction->lane_;
  const SessionCalls* calls = transaction->session_calls_;
  if (calls != nullptr && calls->orphans < lane.options().max_connections) {
    lane.admit(*new Orphan(std::move(transaction)));
  }
}

void Transaction::leave_session() {
  if (session_calls_ != nullptr) std::exchange(session_calls_, nullptr)->leave(place_);
}

// The reply.

void Transaction::on_finish(Outcome& outcome) {
  call_ = nullptr;
  // They count until the reply does, or a worker would see room that is not there.
  const std::unique_ptr<detail::GatheredItems> items = std::move(items_);
  Timer::unlink();
  leave_session();
  Reply reply;
  outcome.undelivered |= is_unheard_;
  if (items) outcome.items_delivered = items->count();
  if (!is_unheard_) {
    shape_ ? write_tool_outcome(outcome, items.get(), reply) : write_answer(outcome, reply);
    if (items && outcome.started) items->note_reply_size(reply.json.size());
  }
  listener_->on_reply(reply);
}

void Transaction::write_answer(Outcome& outcome, Reply& reply) const {
  detail::unwrap_text_reply(outcome);
  const Code code = outcome.status.code();
  if (code == Code::ok && id_.empty()) {
    reply.http_status = 202;
  } else if (code == Code::ok) {
    write_result(id_, stateless_, outcome.reply.view().substr(detail::message_prefix_size),
                 reply.json);
    if (begins_session_) reply.headers.add(session_header, SessionCalls::new_session());
  } else {
    const detail::Failure failure{outcome.status};
    const int number = code == Code::unimplemented      ? json_rpc::method_not_found
                       : code == Code::invalid_argument ? json_rpc::invalid_params
                                                        : json_rpc::internal_error;
    // In a session, 404 would say that the session has ended.
    const bool is_plain_answer = !stateless_ && number != json_rpc::internal_error;
    reply.http_status = is_plain_answer ? 200 : http_status_for(failure);
    write_json_rpc_error(id_, number, failure, reply.json);
  }
}

void Transaction::write_tool_outcome(const Outcome& outcome, detail::GatheredItems* items,
                                     Reply& reply) const {
  reply.headers.add(outcome.headers);
  reply.headers.add(outcome.trailers);
  const bool streams = items != nullptr;
  std::string_view stopped_because = stopped_because_;
  if (streams && outcome.started && outcome.status.code() == Code::deadline_exceeded &&
      spec_.deadline && *spec_.deadline <= detail::Clock::now()) {
    stopped_because = "its deadline had passed";
  }
  const bool was_stopped = streams && outcome.started && !stopped_because.empty();
  const bool failed = !outcome.status.ok() && !was_stopped;

  Buffer object;
  if (streams && (items->count() > 0 || !failed)) {
    object.append(R"({"items":[)");
    object.append(items->text().view());
    object.append(outcome.status.ok() ? R"(],"complete":true})" : R"(],"complete":false})");
  }
  if (failed) {
    return write_tool_failure(id_, stateless_, {outcome.status, outcome.started}, object.view(),
                              reply.json);
  }
  std::string_view structured = object.view();
  if (!streams) structured = outcome.reply.view().substr(detail::message_prefix_size);
  if (shape_ == ResultShape::empty) structured = "{}";
  if (shape_ == ResultShape::wrapped) {
    object.append(R"({"result":)");
    object.append(structured);
    object.push_back('}');
    structured = object.view();
  }
  const std::string note =
      was_stopped
          ? fmt::format("The stream was stopped after {} items, as {}. It may have had more.",
                        items->count(), stopped_because)
          : "";
  write_tool_result(id_, stateless_, structured, note, reply.json);
}

}  // namespace byname::mcp
