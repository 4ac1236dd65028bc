#pragma once

#include <mutex>

#include "argument_copies.hpp"
#include "usage_binding.hpp"

namespace byname::detail::remote {

class PipeItems;

/// What the callbacks of one call share.
struct CallbackGroup {
  std::weak_ptr<PendingCall> call;
  /// Grows in the order that groups are made.
  std::uint64_t serial = 0;
  /// The mailbox of the thread that is blocked in the call, or null. The desk's mutex guards it.
  Mailbox* home = nullptr;
  /// A failed call's callbacks never run again, as what they refer to may be gone.
  std::atomic<bool> revoked = false;
  /// Set by the first of a cancellation, which revokes them, and the call's conclusion.
  std::atomic<bool> decided = false;
  /// Held while one of them runs.
  std::recursive_mutex running;

  // These belong to the thread that runs the callbacks.

  /// What a callback with no result threw, which becomes the call's failure.
  Status failure;
  bool concluded = false;
};

/// A call whose method has yet to be resolved.
struct Unbound {
  /// Within its class, if the call has a receiver.
  std::string name;
  Usage usage;
  /// Whether the client's cache may give the target, and keeps it.
  bool cached = true;
  /// Whether the call is never sent, and ends once it has its target.
  bool only_resolves = false;
  std::unique_ptr<ArgumentCopies> copies = nullptr;
};

/// What a call may have beyond its bytes. Any call that has this goes on a pipe.
struct Attachments {
  struct GivenFunction {
    /// Among the call's arguments.
    std::size_t position;
    std::shared_ptr<AnyCallback> function;
  };

  // These are fixed before the batcher has the call.

  /// Whether the first of `objects` is the one that the call is made on.
  bool has_receiver = false;
  /// For each `Remote` that it brings.
  std::shared_ptr<const CallOptions> inherited;
  std::shared_ptr<CallbackGroup> group;
  std::shared_ptr<PipeItems> stream;
  /// For a read or a write, the call that streams.
  std::weak_ptr<PendingCall> whole;
  std::optional<std::stop_callback<std::function<void()>>> on_stop;

  // The batcher drops these once the call has ended and the server has answered it.

  ObjectList objects;
  /// Its result, which the caller may already be using.
  std::shared_ptr<HeldReference> promised;
  std::vector<GivenFunction> functions;
  std::unique_ptr<Unbound> unbound;
  /// The tag of the callback that made it, or 0, and that callback's pipe.
  std::uint64_t within = 0;
  std::shared_ptr<PipeLink> within_link;
  /// Keeps its pipe open for writing while it is in flight.
  std::shared_ptr<PipeLink> link;
  /// Whether it was last written to wait for other calls.
  bool followed_others = false;
};

/// Gives the call attachments if it has none. Not once the batcher has it.
Attachments& attach(PendingCall& call);

inline CallbackGroup* callbacks_of(const PendingCall& call) {
  return call.attachments ? call.attachments->group.get() : nullptr;
}

/// The object that the call's results belong to, unless they are independent; or null. Its
/// callbacks' arguments always do.
std::shared_ptr<HeldReference> parent_of_results(const PendingCall& call);

/// Takes hold of the objects in a reply or an item of the call, which came on that link's pipe.
ObjectList adopt_results(const PendingCall& call, std::string_view message,
                         const std::shared_ptr<PipeLink>& link);

/// The method's full name, as far as that is known.
std::string name_of(const PendingCall& call);

/// Makes the calls that use a failed call's result fail as it did. `name` is for one that has none.
void break_promise(const PendingCall& call, std::string_view name);

/// Why a call ends whose stop token has fired: a method's does so at its deadline too.
Status cause_of_stop(const EncodedRequest& call);

/// Gives the call its target's binding, and encodes its arguments. `sender` is null if they have
/// been checked. Throws `Error`.
void encode_call(PendingCall& call, Arguments arguments, const ClientSession* sender);
/// Encodes it for a newer binding. Throws `Error`.
void encode_call_again(EncodedRequest& call, Attachments* attachments,
                       std::shared_ptr<const UsageBinding> binding);

/// The last step before a caller sees the outcome, which comes after the call's callbacks.
void conclude(PendingCall& call);

}  // namespace byname::detail::remote
