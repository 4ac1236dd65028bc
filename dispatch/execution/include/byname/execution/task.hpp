#pragma once

#include <cstddef>
#include <utility>

namespace byname::detail {

class Workers;

/// Work that waits in at most one list at a time. Queuing it allocates nothing.
class Task {
 public:
  /// May destroy the task. It must not throw.
  virtual void run() = 0;
  /// Whether running it would only tidy up, and run none of the program's code. Any thread may ask
  /// while it waits for a turn.
  virtual bool abandoned() const { return false; }

  /// The pool to run on, for a task that waits for a turn.
  Workers* workers = nullptr;

 protected:
  ~Task() = default;

 private:
  friend class TaskList;
  Task* next_ = nullptr;
};

/// First in, first out. It owns nothing and locks nothing.
class TaskList {
 public:
  TaskList() = default;
  TaskList(const TaskList&) = delete;
  TaskList& operator=(const TaskList&) = delete;

  bool empty() const { return first_ == nullptr; }
  std::size_t size() const { return size_; }
  Task* front() const { return first_; }

  void push_back(Task& task) {
    task.next_ = nullptr;
    (empty() ? first_ : last_->next_) = &task;
    last_ = &task;
    ++size_;
  }
  void push_front(Task& task) {
    if (empty()) last_ = &task;
    task.next_ = std::exchange(first_, &task);
    ++size_;
  }
  /// Null if the list is empty.
  Task* pop() {
    if (empty()) return nullptr;
    --size_;
    return std::exchange(first_, first_->next_);
  }
  /// Moves all of `other` to the end of this.
  void take(TaskList& other) {
    if (other.empty()) return;
    (empty() ? first_ : last_->next_) = std::exchange(other.first_, nullptr);
    last_ = other.last_;
    size_ += std::exchange(other.size_, 0);
  }
  /// Moves the tasks of `other` for which `chosen` is true to the end of this.
  template <class Predicate>
  void take_if(TaskList& other, const Predicate& chosen) {
    for (std::size_t left = other.size(); left > 0; --left) {
      Task& task = *other.pop();
      (chosen(task) ? *this : other).push_back(task);
    }
  }

 private:
  Task* first_ = nullptr;
  Task* last_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace byname::detail
