#pragma once

#include <atomic>
#include <byname/dispatch/detail/method_table.hpp>
#include <byname/execution/turn.hpp>
#include <mutex>
#include <optional>

namespace byname::detail {

class Service;

/// One method of one exposed object, made when it is first looked up. What a call reads is copied
/// here from the class's table.
class Binding {
 public:
  Binding(Service& service, const ServedMethod& served);

  /// The object as the thunk wants it; null if it is withdrawn or not built yet. Read it, and use
  /// `callable`, only with the call counted against `object_index`.
  std::atomic<void*> target = nullptr;
  const std::uint32_t object_index;
  const void* const callable;
  InPlace in_place;
  const std::span<const Type> argument_types;

  Service& service;
  const Method& method;
  const Layout& layout;
  const ObjectUse& objects;
  const std::string name;
  Signature signature;
  const std::uint64_t id;

  /// A pointer to this that keeps its service's record.
  std::shared_ptr<const Binding> shared() const;
  /// Whether the caller has every role that the method needs. No identity has no roles.
  bool allows(const Caller* caller) const { return method.roles.empty() || has_roles(caller); }

  /// `target`, after building the object if this is its first call. The factory may throw.
  void* object() const;
  /// From the exposed object to the base that the thunk expects.
  void* upcast(void* object) const;
  /// The one place where what a method throws becomes what its caller sees.
  Status status_for_current_exception() const;

 private:
  bool has_roles(const Caller* caller) const;
};

/// What a caller sees of an exception that no translation claimed. Unless it is meant for callers,
/// it is logged as an incident of `method`.
Status untranslated_status(std::string_view method, const std::exception_ptr& thrown);

/// An object, or the way to build one.
struct Instance {
  std::shared_ptr<void> object;
  std::function<Instance()> factory;
  /// Where the whole object lies, so that all its names can find one turn.
  const void* address = nullptr;
  std::size_t size = 0;

  /// For free functions, which have no object. A null one would mean "withdrawn".
  static Instance none() { return {std::make_shared<char>(), nullptr}; }
};

/// One exposed object: its turn, its count of calls, and its class's table. Handles keep this
/// record; the object itself goes with `release`.
class Service : public std::enable_shared_from_this<Service> {
 public:
  Service(std::string name, Instance instance, const ClassInfo& methods,
          const std::optional<Turn>& turn, const ObjectClass* receiver = nullptr);
  /// The methods of a class whose objects travel as references. It has no object of its own.
  static std::shared_ptr<Service> of_class(const ObjectClass& described);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  const std::string& name() const { return name_; }
  const MethodTable& table() const { return *table_; }
  const std::string& doc() const { return table_->doc(); }
  /// For a method of `table()`. It lives as long as this record.
  const Binding& binding(const ServedMethod& method) const;
  std::vector<const Binding*> bindings() const;
  /// Null unless it was made by `of_class`.
  const ObjectClass* object_class() const { return object_class_; }
  std::uint32_t index() const { return index_.value; }
  bool exposed() const { return exposed_.load(std::memory_order_acquire); }

  /// These need a call counted against `index()` that began while the service was exposed.
  /// Until a factory has run, the turn may be a stand-in that takes only queued tasks.
  TurnQueue& turn() const { return *turn_.load(std::memory_order_acquire); }
  /// The turn for a thread to lock. It runs the factory if only the object can tell.
  TurnQueue& real_turn() {
    if (&turn() == stand_in_.get()) [[unlikely]] {
      object();
    }
    return turn();
  }
  void* object();
  /// Its object, which this keeps alive with what its methods captured. That is null if it is not
  /// built, or has been vacated.
  struct Kept {
    std::shared_ptr<void> object;
    const void* address = nullptr;
    std::shared_ptr<TurnQueue> turn;
  };
  Kept keep() const;

  // The three steps of its end, of which the last two may be repeated.

  /// Lets no new call begin.
  void withdraw();
  /// Once no call is in flight: lets the object be exposed with another turn. Returns the turn that
  /// `release` needs, or null if that is done.
  std::shared_ptr<TurnQueue> vacate();
  bool vacated() const { return vacated_; }
  /// Drops the object, and its hold on what the class's methods captured.
  void release();

 private:
  /// A slot in every thread's `calls_in_flight`.
  struct Index {
    Index();
    ~Index() { give_back(); }
    void give_back();
    std::uint32_t value;
    bool held = true;
  };

  void build();
  void build_for_next_task();
  void take_turn_of(const Instance& instance, const std::shared_ptr<TurnQueue>& chosen);
  void publish_targets();
  void aim(Binding& binding) const;

  std::string name_;
  const ObjectClass* const object_class_;
  std::shared_ptr<const MethodTable::WithCallables> callables_;
  std::shared_ptr<const MethodTable> table_;
  Index index_;
  std::atomic<bool> exposed_ = true;
  std::atomic<TurnQueue*> turn_ = nullptr;
  std::atomic<bool> vacated_ = false;
  /// For a factory with no chosen turn. Holding it is then the right to build.
  std::shared_ptr<TurnQueue> stand_in_;
  /// What the factory threw, for the task that the stand-in runs next.
  std::exception_ptr failure_;
  std::mutex building_;
  Instance instance_;
  /// Guards the members after it, and changes of the bindings' targets.
  mutable std::mutex mutex_;
  std::shared_ptr<TurnQueue> owned_turn_;
  /// Where its turn is claimed, so that the object's other names get the same one.
  const void* claimed_at_ = nullptr;
  /// The object, from when it is built until it is withdrawn.
  void* published_ = nullptr;
  mutable std::map<const ServedMethod*, Binding> bindings_;
};

}  // namespace byname::detail
