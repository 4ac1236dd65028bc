#include <byname/call/budget/share.hpp>
#include <byname/call/interception.hpp>
#include <byname/call/strand.hpp>
#include <byname/net/loop.hpp>

namespace byname::detail {
namespace {

thread_local const Strand* current_strand = nullptr;

}  // namespace

Strand::Entered::Entered(const Strand& strand) : outer_(std::exchange(current_strand, &strand)) {}

Strand::Entered::~Entered() { current_strand = outer_; }

bool Strand::runs_here() const { return current_strand == this; }

void Step::post() {
  // The step may run, and free its strand, before either call below returns.
  const std::shared_ptr<const Strand> strand = strand_;
  workers = strand->workers.get();
  has_turn_ = strand->lane == nullptr;
  if (has_turn_) return strand->turn->enqueue(*this);
  strand->lane->post(*this);
}

void Step::run() {
  const std::shared_ptr<const Strand> strand = strand_;
  const bool on_lane = !std::exchange(has_turn_, true);
  if (on_lane && ((Loop::is_within_work() && !strand->built_in) || !strand->turn->try_borrow()))
    return strand->turn->enqueue(*this);
  if (!on_lane) Inbox::wake_waiting_loops();
  Reservation room;
  if (!strand->share || strand->share->lines.admit(*this, need(), strand.get(), room)) {
    run_with(room);
  }
  if (on_lane) strand->turn->unlock();
}

Replier::Need Step::need() const {
  return {strand_->reply_size->expected(), std::atomic_ref(strand_->over).load()};
}

void Step::run_with(Reservation& /*room*/) {
  const std::shared_ptr<const Strand> strand = strand_;
  try {
    const Strand::Entered entered(*strand);
    const auto scopes = strand->thread_scopes ? strand->thread_scopes->enter_all() : nullptr;
    std::unique_ptr<Step>(this)->resume();
  } catch (...) {
    // A method's own exception ends its call; only a handler that it posted can throw to here.
    log_hook_exception("a handler on a method's executor");
  }
}

}  // namespace byname::detail
