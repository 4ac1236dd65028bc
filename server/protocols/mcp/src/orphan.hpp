#pragma once

#include <byname/mcp/transaction.hpp>

namespace byname::mcp {

/// Keeps a session's call running after its connection has gone, as those revisions ask. Nobody can
/// get its result, so it is given no longer than an idle connection. It owns itself.
class Transaction::Orphan final : public detail::Guest, private Listener, private detail::Timer {
 public:
  explicit Orphan(std::unique_ptr<Transaction> transaction)
      : lane_(transaction->lane_),
        calls_(*transaction->session_calls_),
        transaction_(std::move(transaction)) {
    ++calls_.orphans;
    transaction_->listener_ = this;
    transaction_->is_unheard_ = true;
    lane_.loop().set_timer(*this, lane_.now() + lane_.options().idle_timeout);
  }
  ~Orphan() { --calls_.orphans; }

 private:
  /// The lane may be going through its guests.
  void on_reply(Reply& /*reply*/) override {
    lane_.loop().post([this] { delete this; });
  }
  void on_drain() override { transaction_->drain(); }
  void on_close() override { transaction_->cancel(); }
  void expire() override { transaction_->cancel(); }

  detail::Lane& lane_;
  SessionCalls& calls_;
  const std::unique_ptr<Transaction> transaction_;
};

}  // namespace byname::mcp
