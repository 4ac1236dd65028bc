#pragma once

#include <boost/intrusive/set_hook.hpp>
#include <chrono>

namespace byname::detail {

using Clock = std::chrono::steady_clock;

/// Something that a loop calls back at a set time. Destroying it cancels that.
class Timer : public boost::intrusive::set_base_hook<
                  boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  virtual void expire() = 0;
  Clock::time_point due() const { return due_; }
  bool operator<(const Timer& other) const { return due_ < other.due_; }

 protected:
  ~Timer() = default;

 private:
  friend class Loop;
  Clock::time_point due_;
};

}  // namespace byname::detail
