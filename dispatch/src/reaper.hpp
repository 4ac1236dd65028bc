#pragma once

#include <byname/dispatch/detail/binding.hpp>
#include <unordered_set>

namespace byname::detail {

/// Destroys one catalog's withdrawn objects: each when no call is in flight on it, with its turn,
/// where that turn's methods run, and never on an I/O thread. Thread-safe.
class Reaper : public std::enable_shared_from_this<Reaper> {
 public:
  using Services = std::vector<std::shared_ptr<Service>>;

  /// Takes a withdrawn service. It is released here if it can be at once, and otherwise later.
  void retire(const std::shared_ptr<Service>& service);
  /// Takes the last ones. It waits to release every service that has no call in flight, those that
  /// still wait for a loop included, and no executor is called from now on.
  void close(const Services& last);

 private:
  class LoopVisit;

  void dispose_when_idle(const std::shared_ptr<Service>& service);
  void dispose(const std::shared_ptr<Service>& service);
  bool send_to_loop(const std::shared_ptr<Service>& service, const TurnQueue& turn);
  void wait_for_turn_and_release(const std::shared_ptr<Service>& service);
  void release(const std::shared_ptr<Service>& service);

  std::mutex mutex_;
  std::unordered_set<std::shared_ptr<Service>> unreleased_;
  /// Held while an executor is called.
  std::mutex posting_;
  bool closed_ = false;
};

}  // namespace byname::detail
