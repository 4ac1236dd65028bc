#include <byname/dispatch/binding.hpp>
#include <byname/dispatch/thread_state.hpp>
#include <byname/dispatch/turn_queue.hpp>
#include <byname/reflection/names.hpp>
#include <set>

#include "object_turns.hpp"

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
                 const std::optional<Turn>& turn)
    : name_(std::move(name)), doc_(methods.doc()), instance_(std::move(instance)) {
  if (!is_dotted_name(name_)) {
    throw std::invalid_argument(quoted(name_) +
                                ": a service's name must be identifiers joined by dots");
  }
  if (!instance_.object && !instance_.factory) {
    throw std::invalid_argument(name_ + ": the object is null");
  }
  std::set<std::string_view> names;
  for (Method& method : methods.methods()) {
    const Binding& binding =
        *bindings_.emplace_back(std::make_unique<Binding>(*this, std::move(method)));
    if (!names.insert(binding.name).second) {
      throw std::invalid_argument(binding.name +
                                  ": defined twice; give each overload a name of its own");
    }
  }
  try {
    turn_ = turn_for(instance_, turn);
  } catch (const std::invalid_argument& mistake) {
    throw std::invalid_argument(name_ + ": " + mistake.what());
  }
  if (instance_.object) publish_targets();
}

Service::~Service() = default;

void* Service::object() {
  const std::lock_guard lock(building_);
  if (!instance_.object) {
    instance_.object = instance_.factory();
    if (!instance_.object) throw std::logic_error("the factory of " + name_ + " returned null");
    publish_targets();
  }
  return instance_.object.get();
}

void Service::publish_targets() {
  const std::lock_guard lock(publishing_);
  if (!exposed()) return;
  for (const auto& binding : bindings_) binding->target = binding->upcast(instance_.object.get());
}

void Service::withdraw() {
  const std::lock_guard lock(publishing_);
  exposed_ = false;
  for (const auto& binding : bindings_) binding->target = nullptr;
}

void Service::release() {
  // The address is free for another object as soon as this one goes, so its turn is given up first.
  const std::shared_ptr<TurnQueue> turn = std::exchange(turn_, nullptr)->shared_from_this();
  const auto drop = [this] {
    instance_ = {};
    for (const auto& binding : bindings_) binding->method.callable.reset();
  };
  turn->is_pinned() ? turn->run_with_turn(drop) : drop();
  index_.give_back();
}

}  // namespace byname::detail
