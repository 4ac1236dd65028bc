#pragma once

#include <byname/call/gathered_items.hpp>
#include <byname/jsonrpc/errors.hpp>
#include <byname/mcp/message.hpp>
#include <byname/mcp/session_calls.hpp>
#include <byname/schema/tools.hpp>

namespace byname::mcp {

struct Reply {
  int http_status = 200;
  /// Empty for a notification, and for a request that its client has cancelled.
  detail::Buffer json;
  /// What the method added, and a new session's id.
  detail::HeaderBlock headers;
};

/// One message from a client, until its reply, however it came. Only for the lane. Destroying it
/// cancels its call.
class Transaction final : private detail::CallObserver,
                          private detail::Timer,
                          private SessionCalls::Member,
                          public detail::Pooled {
 public:
  class Listener {
   public:
    /// Once, perhaps from within `start`. It may destroy the transaction.
    virtual void on_reply(Reply& reply) = 0;

   protected:
    ~Listener() = default;
  };
  /// Only HTTP has headers to check, and sessions.
  enum class Carrier : std::uint8_t { http, bridge };

  /// `spec` is for its call, which adds the name.
  Transaction(detail::Lane& lane, detail::CallSpec spec, Carrier carrier, Listener& listener);
  ~Transaction();

  /// It keeps no view of `text`.
  void start(std::string_view text);
  void drain();
  /// The client's connection has gone. That cancels the call, unless it belongs to a session.
  static void disconnect(std::unique_ptr<Transaction> transaction);

 private:
  class Orphan;

  void ask_server(std::string_view text);
  void call_tool(std::string_view tool, std::string_view arguments);
  void refuse_tool(std::string_view tool, const Status& refusal);
  void refuse(int http_status, int code, const detail::Failure& failure);
  void stop_stream(std::string reason);
  void write_answer(detail::Outcome& outcome, Reply& reply) const;
  /// `items` is null unless the tool streams.
  void write_tool_outcome(const detail::Outcome& outcome, detail::GatheredItems* items,
                          Reply& reply) const;
  void leave_session();

  void on_messages(const detail::HeaderBlock& headers, detail::Buffer messages) override;
  void on_finish(detail::Outcome& outcome) override;
  void expire() override;
  void cancel() override;

  detail::Lane& lane_;
  detail::CallSpec spec_;
  const Carrier carrier_;
  Listener* listener_;
  /// Null before it has opened, and after it has ended.
  detail::Call* call_ = nullptr;
  std::string id_;
  bool stateless_ = false;
  bool begins_session_ = false;
  /// It was cancelled, or its connection has gone.
  bool is_unheard_ = false;
  /// Set for a tool call.
  std::optional<ResultShape> shape_;
  /// Set while a notification may cancel it.
  SessionCalls* session_calls_ = nullptr;
  SessionCalls::Place place_;

  /// Set while a stream runs.
  std::unique_ptr<detail::GatheredItems> items_;
  /// The timer is for the stream's end, and no longer for a look at whether it has started.
  bool is_timing_stream_ = false;
  /// Why the stream was stopped before its end, if it was.
  std::string stopped_because_;
};

}  // namespace byname::mcp
