#include <byname/dispatch/detail/binding.hpp>
#include <byname/dispatch/detail/object_turns.hpp>
#include <byname/execution/turn_queue.hpp>
#include <byname/memory/thread_state.hpp>
#include <byname/reflection/names.hpp>

namespace byname::detail {
namespace {

struct Indices {
  std::mutex mutex;
  std::uint32_t next = 1;
  std::vector<std::uint32_t> unused;
};

Indices& indices() {
  static auto& instance = *new Indices();
  return instance;
}

}  // namespace

Service::Index::Index() {
  Indices& all = indices();
  const std::lock_guard lock(all.mutex);
  if (all.unused.empty()) {
    if (all.next == max_objects) {
      throw std::invalid_argument("no more than 262,143 objects can be exposed at once");
    }
    all.unused.push_back(all.next++);
  }
  value = all.unused.back();
  all.unused.pop_back();
}

void Service::Index::give_back() {
  if (!std::exchange(held, false)) return;
  const std::lock_guard lock(indices().mutex);
  indices().unused.push_back(value);
}

Service::Service(std::string name, Instance instance, const ClassInfo& methods,
                 const std::optional<Turn>& turn, const ObjectClass* receiver)
    : name_(std::move(name)), object_class_(receiver), instance_(std::move(instance)) {
  if (!is_dotted_name(name_)) {
    throw std::invalid_argument(quoted(name_) +
                                ": a service's name must be identifiers joined by dots");
  }
  if (!instance_.object && !instance_.factory) {
    throw std::invalid_argument(name_ + ": the object is null");
  }
  callables_ = MethodTable::of(methods, name_, receiver);
  table_ = callables_->table;
  if (instance_.object) {
    take_turn_of(instance_, turn ? queue_of(*turn) : nullptr);
    publish_targets();
    return;
  }
  if (!turn) stand_in_ = TurnQueue::stand_in([this] { build_for_next_task(); });
  owned_turn_ = turn ? queue_of(*turn) : stand_in_;
  turn_ = owned_turn_.get();
}

std::shared_ptr<Service> Service::of_class(const ObjectClass& described) {
  return std::make_shared<Service>(described.name(), Instance::none(), *described.methods,
                                   std::nullopt, &described);
}

Service::~Service() {
  if (claimed_at_ != nullptr) forget_turn(claimed_at_);
}

Service::Kept Service::keep() const {
  const std::lock_guard lock(mutex_);
  if (vacated_ || claimed_at_ == nullptr || !instance_.object) return {};
  using Holder = std::pair<std::shared_ptr<const void>, std::shared_ptr<void>>;
  return {{std::make_shared<Holder>(callables_, instance_.object), instance_.object.get()},
          claimed_at_,
          owned_turn_};
}

const Binding& Service::binding(const ServedMethod& method) const {
  const std::lock_guard lock(mutex_);
  // A call through a binding may build the object, as it could through one that was made earlier.
  const auto [entry, is_new] = bindings_.try_emplace(&method, const_cast<Service&>(*this), method);
  if (is_new) aim(entry->second);
  return entry->second;
}

std::vector<const Binding*> Service::bindings() const {
  std::vector<const Binding*> all;
  for (const ServedMethod& method : table_->methods()) all.push_back(&binding(method));
  return all;
}

void* Service::object() {
  if (!stand_in_) {
    const std::lock_guard lock(building_);
    build();
  } else {
    if (stand_in_->held_here() && failure_) std::rethrow_exception(std::exchange(failure_, {}));
    const std::lock_guard lock(*stand_in_);
    build();
  }
  return instance_.object.get();
}

void Service::build_for_next_task() {
  failure_ = nullptr;
  try {
    build();
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void Service::build() {
  if (instance_.object) return;
  Instance built = instance_.factory();
  if (!built.object) throw std::logic_error("the factory of " + name_ + " returned null");
  try {
    take_turn_of(built, stand_in_ ? nullptr : turn().shared_from_this());
  } catch (const std::invalid_argument& mistake) {
    throw Error(Code::failed_precondition, mistake.what());
  }
  {
    const std::lock_guard lock(mutex_);
    instance_.object = std::move(built.object);
  }
  publish_targets();
}

void Service::take_turn_of(const Instance& instance, const std::shared_ptr<TurnQueue>& chosen) {
  const void* address = instance.address != nullptr ? instance.address : instance.object.get();
  std::shared_ptr<TurnQueue> claimed;
  try {
    claimed = claim_turn(address, std::max<std::size_t>(instance.size, 1), chosen.get(), true)
                  .shared_from_this();
  } catch (const std::invalid_argument& mistake) {
    throw std::invalid_argument(name_ + ": " + mistake.what());
  }
  // First, so that no new call overtakes those that waited.
  if (stand_in_) stand_in_->forward_to(claimed);
  const std::lock_guard lock(mutex_);
  owned_turn_ = std::move(claimed);
  turn_ = owned_turn_.get();
  claimed_at_ = address;
}

void Service::publish_targets() {
  const std::lock_guard lock(mutex_);
  if (!exposed()) return;
  published_ = instance_.object.get();
  for (auto& [method, binding] : bindings_) aim(binding);
}

void Service::aim(Binding& binding) const {
  binding.target = published_ != nullptr ? binding.upcast(published_) : nullptr;
}

void Service::withdraw() {
  const std::lock_guard lock(mutex_);
  exposed_ = false;
  published_ = nullptr;
  for (auto& [method, binding] : bindings_) aim(binding);
}

std::shared_ptr<TurnQueue> Service::vacate() {
  std::unique_lock lock(mutex_);
  if (const std::shared_ptr<TurnQueue> stand_in = stand_in_) {
    lock.unlock();
    stand_in->stop_building();
    lock.lock();
  }
  vacated_ = true;
  if (claimed_at_ != nullptr) forget_turn(std::exchange(claimed_at_, nullptr));
  return owned_turn_;
}

void Service::release() {
  // Moved out first, since a destructor may lead back here.
  std::exchange(instance_, {});
  std::exchange(callables_, nullptr);
  index_.give_back();
  const std::lock_guard lock(mutex_);
  owned_turn_ = nullptr;
  stand_in_ = nullptr;
}

}  // namespace byname::detail
