#pragma once

#include <byname/call/budget/intake.hpp>
#include <byname/call/lane.hpp>
#include <byname/call/route.hpp>
#include <byname/http/messages.hpp>

namespace byname::detail {

/// A decoded value may take this many times the message limit.
inline constexpr std::size_t value_growth_limit = 16;

/// A call's memory: its request, its frame and its reply, and what each counts for in the budget.
/// It is the lane's until the call is away, and again once it has returned.
class Payload {
 public:
  Payload(const Lane& lane, Route& route, Format format, Share& share, Intake::Owner& owner,
          CallerLink* link);
  ~Payload();

  // On the lane.

  Format format() const { return codecs_.format; }
  Intake& intake() { return intake_; }
  /// The one request message, with its prefix, for a transport that waits to see the end of input.
  Buffer& request() { return request_; }
  /// Takes the whole request, which may lie in `request()`. It is decoded at once if there is room.
  /// If not it waits as it came, since its value may take many times as much.
  Status accept(Message message);
  /// The reply, if the call made one.
  Buffer take_reply() { return std::move(reply_); }
  /// A copy that lasts as long as the call.
  std::string_view keep(std::string_view bytes) { return scratch_.keep(bytes); }

  // On the method's thread.

  bool is_decoded() const { return !undecoded_; }
  Status decode_late();
  /// Once they are decoded, for a method that reads no stream.
  Value arguments() const { return {binding_.signature.request, frame_->base()}; }
  /// Points the invocation at the frame, through `slots`.
  void bind(Invocation& invocation, std::span<void*, max_parameters> slots) const;
  /// Encodes the result and the outputs, which must not be done for a stream of replies.
  Status make_reply(const Invocation& invocation);
  /// Here and not on the lane: their destructors may block, and a large result is not counted.
  void drop_values() {
    if (!binding_.layout.managed.empty()) frame_.reset();
  }

  /// Also gives the size of the message, once it is inflated.
  Status decode_item(Message& message, void* item);
  Status encode(const void* value, Buffer& message, std::size_t lead = 0);
  bool has_replied() const { return replied_; }

  bool request_compressed = false;
  bool compress_replies = false;
  /// Unset bytes that begin the reply, for a transport that wraps it where it lies.
  std::uint8_t reply_lead = 0;

 private:
  Status decode(Message& message, void* value, std::size_t& value_bytes);
  Status decode_arguments(Message message, std::size_t& value_bytes);

  const Lane& lane_;
  Route& route_;
  const Binding& binding_;
  const Route::Codecs& codecs_;
  Share& share_;
  CallerLink* const link_;
  bool replied_ = false;
  Intake intake_;
  std::optional<Message> undecoded_;
  Buffer request_;
  Scratch scratch_{pooled_memory()};
  std::optional<Frame> frame_;
  Buffer reply_;
  /// The size of a large reply, which the share counts until the transport has taken it.
  std::int64_t coming_bytes_ = 0;
};

}  // namespace byname::detail
