#pragma once

#include <byname/reflection/type.hpp>

// Objects and callbacks are converted types: a codec sees a string or a number. Their conversions
// ask the call that is being encoded or decoded on this thread.

namespace byname {

class ClassInfo;

/// A class whose objects stay in the server. It lives for the whole process.
struct ObjectClass {
  struct Base {
    const ObjectClass* of;
    void* (*upcast)(void*);
  };

  /// What its references travel as. Its name is that of the service with the class's methods.
  Type reference;
  std::size_t size = 0;
  std::shared_ptr<const ClassInfo> methods;
  /// The type of `self`, for a method that may change the object, and for one that may not.
  Type self;
  Type const_self;
  std::vector<Base> bases;

  const std::string& name() const { return reference.name(); }
  /// `object`, which is of this class, as one of `wanted`; null if it is not.
  void* as(const ObjectClass& wanted, void* object) const;
};

struct CallbackType {
  /// A struct over a tuple of them.
  Type arguments;
  Type result;
};

namespace detail {

struct SentObject {
  const ObjectClass& of;
  /// It owns nothing if the object is borrowed.
  std::shared_ptr<void> object;
  /// Where the object begins, which for a base may be before `object`.
  const void* whole;
  bool is_const;
};

struct WantedObject {
  const ObjectClass& of;
  bool may_be_const;
  bool is_self;
};

/// A function that a caller has. Thread-safe.
class RemoteFunction {
 public:
  virtual ~RemoteFunction() = default;
  /// Waits for the result, if it has one, and decodes it over `result`. Throws `Error`.
  virtual void call(const void* arguments, void* result) = 0;
};

/// A call's way to its caller's objects and functions. Each of these throws `Error` to refuse.
class CallerLink {
 public:
  /// What may be done with an object that the value being encoded owns.
  enum class Taking : std::uint8_t { move, borrow, copy };

  /// Makes a link this thread's, for a scope.
  class Scope {
   public:
    explicit Scope(CallerLink* link) : outer_(std::exchange(current, link)) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { current = outer_; }

   private:
    CallerLink* outer_;
  };

  /// Null except while a server runs a codec. Not inline, or a plug-in would have one of its own.
  static constinit thread_local CallerLink* current;

  virtual Taking taking() const = 0;
  /// Returns a fresh reference.
  virtual std::string send(SentObject sent) = 0;
  virtual std::shared_ptr<void> receive(std::string_view reference, WantedObject wanted) = 0;
  virtual std::shared_ptr<RemoteFunction> function(std::uint64_t id, const CallbackType& type) = 0;

 protected:
  ~CallerLink() = default;
};

/// This thread's link. Throws `Error` if it has none.
CallerLink& caller_link();
/// With no link, as when arguments are written to a log, the text is only the class's name.
std::string send_object(SentObject sent);
inline CallerLink::Taking taking_of_objects() {
  return CallerLink::current != nullptr ? CallerLink::current->taking()
                                        : CallerLink::Taking::borrow;
}

}  // namespace detail
}  // namespace byname
