#pragma once

#include <byname/call/budget/share.hpp>

namespace byname::detail {

/// The memory of a request, or of a stream's next item, from its first byte on. A large one is
/// given room for all of itself at once, so one that has room can always finish. Only for the lane.
class Intake final : private Waiter, private Arrival {
 public:
  class Owner {
   public:
    /// What `ask` had to wait for has been granted.
    virtual void on_room() = 0;
    /// It never will be, so the request is to be refused. Items are not.
    virtual void on_jam() = 0;
    /// Whether these are a running method's items.
    virtual bool reads_items() const { return false; }
    /// Whether that method can do nothing until the next one comes.
    virtual bool starves() const { return false; }

   protected:
    ~Owner() = default;
  };

  /// `object` is null if the request is for none, or it is not yet known for which.
  Intake(Owner& owner, Share& share, ObjectBytes* object)
      : owner_(owner), hold_(share, Holding::aside), object_(object) {}
  ~Intake() { end_arrival(); }

  /// Asks for room for a message of this size, unless it has asked already. While it is `waiting`,
  /// hold the sender back.
  void ask(std::size_t bytes);
  bool waiting() const { return state_ == State::waiting; }
  bool granted() const { return state_ == State::granted; }
  /// Counts what has come although it waits. Returns false if the call is to be refused for that.
  bool arrived_early(std::size_t bytes);

  /// The message is whole, so nothing of it is counted or waits. Returns whether it was given room.
  bool end_arrival() {
    const bool had_room = granted();
    if (state_ != State::idle || on_object_ != 0) reset();
    return had_room;
  }
  bool has_room() const { return hold_.share().has_request_room(object_); }
  /// Counts what the whole request occupies from now on.
  void keep(Holding kind, std::size_t bytes) {
    hold_.set(kind, bytes);
    if (kind != Holding::aside) count_on_object(bytes);
  }

 private:
  enum class State : std::uint8_t { idle, waiting, granted };

  bool try_go() override;
  bool lapse() override;
  bool refuse_if_jammed();
  void set_overdue(bool overdue);
  void reset();
  void count_on_object(std::size_t bytes);

  Owner& owner_;
  Hold hold_;
  ObjectBytes* const object_;
  std::size_t wanted_ = 0;
  std::size_t on_object_ = 0;
  State state_ = State::idle;
  bool on_loan_ = false;
  bool late_ = false;
  bool overdue_ = false;
};

}  // namespace byname::detail
