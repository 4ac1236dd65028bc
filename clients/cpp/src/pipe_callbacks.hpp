#pragma once

#include <deque>

#include "attachments.hpp"
#include "pipe_batch.hpp"

namespace byname::detail::remote {

/// A function that the server has been given, and has not dropped.
struct GivenCallback {
  std::shared_ptr<AnyCallback> function;
  std::shared_ptr<const CallbackBinding> binding;
  std::shared_ptr<CallbackGroup> group;
  std::shared_ptr<const CallOptions> inherited;
  /// Of the objects among its arguments. It is weak, as that object may be what keeps the callback.
  std::weak_ptr<HeldReference> parent;
};

/// One call of a callback by the server.
struct CallbackRun {
  /// Runs the function, and tells the server what it needs to know.
  void run();
  /// Of the credit for callbacks with no result.
  std::size_t cost() const { return arguments.size() + v1::callback_cost; }

  std::shared_ptr<const GivenCallback> given;
  std::shared_ptr<PipeLink> link;
  /// 0 if the callback has no result.
  std::uint64_t tag = 0;
  std::string arguments;
  ObjectList objects;
  /// Whether its credit was given back before it ran.
  bool repaid = false;
};

/// A callback's result or failure; or, with no tag, credit for callbacks that have run.
struct CallbackAnswer {
  std::shared_ptr<PipeLink> link;
  std::uint64_t tag = 0;
  Status status = {};
  std::string result = {};
  std::size_t credit = 0;
};

/// The callbacks of one pipe. Only the batcher uses it.
class PipeCallbacks {
 public:
  /// `link` must outlive this.
  explicit PipeCallbacks(const std::shared_ptr<PipeLink>& link) : link_(link) {}

  bool empty() const { return given_.empty(); }
  bool has_answers() const { return !answers_.empty() || credit_ > 0; }

  /// Gives the call's functions new ids, and adds those to its message.
  void give(const PendingCall& call, v1::CallRequest& message, PipeBatch& batch);
  /// Hands the call to the thread that runs it. False if the server has gone far past its credit.
  bool receive(const v1::CallbackCall& call);
  void drop(std::uint64_t id);
  void drop_all();

  void answer(CallbackAnswer answer);
  /// Adds as many answers as fit, and any credit.
  void fill(PipeBatch& batch);

 private:
  const std::shared_ptr<PipeLink>& link_;
  boost::unordered_flat_map<std::uint64_t, std::shared_ptr<const GivenCallback>> given_;
  std::uint64_t last_id_ = 0;
  std::deque<CallbackAnswer> answers_;
  std::size_t credit_ = 0;
  /// What the server has spent, and not been given back.
  std::size_t spent_ = 0;
};

}  // namespace byname::detail::remote
