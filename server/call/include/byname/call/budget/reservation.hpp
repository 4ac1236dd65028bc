#pragma once

#include <boost/intrusive/list_hook.hpp>
#include <byname/net/timer.hpp>
#include <memory>

namespace byname::detail {

class Budget;
class Share;

/// Room for the reply of work that holds a thread. It lapses after a second, so that calls which
/// wait for each other cannot jam. One thread uses it at a time. It is empty at first.
class Reservation : public boost::intrusive::list_base_hook<> {
 public:
  Reservation() = default;
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { release(); }

  void release() {
    if (share_) give_back();
  }

  /// Moves the room of `other` to this one, which is empty.
  void take_over(Reservation& other);

  // With the budget's mutex.
  void take(Share& share, std::size_t bytes, Clock::time_point now);
  bool covers(std::size_t bytes) const {
    return is_linked() && bytes_ >= static_cast<std::int64_t>(bytes);
  }
  static void lapse_old(Budget& budget, Clock::time_point now);

 private:
  void give_back();
  void lapse();

  std::shared_ptr<Share> share_;
  std::int64_t bytes_ = 0;
  Clock::time_point taken_at_;
};

}  // namespace byname::detail
