#pragma once

#include <byname/call/objects/object_sender.hpp>
#include <byname/call/objects/pipe_terms.hpp>
#include <byname/memory/pool.hpp>
#include <thread>

namespace byname::detail {

class Binding;
class Call;
class PipeFunction;

/// One call's objects and callbacks. Only a call that involves some, or that a callback makes, has
/// one. It is the lane's until the call is away, and again once it has returned.
class CallObjects final : public ObjectSender, public Pooled {
 public:
  /// Takes what is in `pipe`, which may be null. Throws `Error`.
  CallObjects(Call& call, PipeTerms* pipe);

  // On the lane.

  /// Once the arguments are decoded: works out the turns that the method needs.
  Status settle_turn();
  /// All of those, as one; null if it needs none.
  TurnQueue* turn() const { return turn_; }
  /// The receiver's turn, whose calls keep their order.
  const void* order() const;
  bool is_leased() const { return held_by_ == nullptr; }

  /// The callback from within which the call was made; otherwise null.
  const std::shared_ptr<CallbackWait>& within() const { return pipe_.within; }
  /// Offers `task` to the next thread that waits for that callback, or for one around it. Returns
  /// false if none is left.
  bool offer_to_waiter(Task& task);

  // On the method's thread.

  /// Before the method runs, or makes a stream's next item: checks the caller's quota.
  Status find_room();
  /// Throws `Error` for an item that will not reach the caller, so that its objects are released.
  void check_item_size(std::size_t bytes) const;
  /// As the thunk wants it; null for a method of a named object.
  void* receiver() const { return receiver_; }

  std::string send(SentObject sent) override;
  std::shared_ptr<void> receive(std::string_view reference, WantedObject wanted) override;
  std::shared_ptr<RemoteFunction> function(std::uint64_t id, const CallbackType& type) override;

 private:
  void receive_self_from_metadata();

  Call& call_;
  const Binding& binding_;
  PipeTerms pipe_;
  const std::shared_ptr<PipeObjects> held_by_;
  /// Until the arguments are decoded.
  std::vector<std::shared_ptr<PipeFunction>> functions_;
  HeldObject* self_ = nullptr;
  void* receiver_ = nullptr;
  TurnQueue* turn_ = nullptr;
  std::shared_ptr<TurnQueue> several_turns_;
  bool has_lineage_ = false;
  CallbackWait* next_waiter_ = nullptr;
  std::vector<std::thread::id> threads_offered_;
};

}  // namespace byname::detail
