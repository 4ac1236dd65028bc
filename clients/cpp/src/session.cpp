#include "session.hpp"

#include <algorithm>
#include <byname/client/remote_types.hpp>

namespace byname::detail::remote {
namespace {

/// Whether the arguments that go by position can still go to the parameters in `positions`.
bool still_has(const v1::MethodInfo& method, const Usage& usage,
               const std::vector<std::string>& positions) {
  for (std::size_t i = 0; i < usage.arguments.size() && usage.arguments[i].name.empty(); ++i) {
    if (i >= positions.size() ||
        v1::find_field(method.types[method.request_type], positions[i]) == nullptr) {
      return false;
    }
  }
  return true;
}

}  // namespace

Session::Session(std::string_view address, const ClientOptions& options)
    : connection_(std::make_shared<const Connection>(address, options)),
      batcher_(std::make_shared<Batcher>(connection_)) {}

Session::~Session() {
  if (!thread_.joinable()) return;
  batcher_->stop();
  // A callback may have held the last copy of the client.
  if (thread_.get_id() == std::this_thread::get_id()) {
    thread_.detach();
  } else {
    thread_.join();
  }
}

std::shared_ptr<Target> Session::resolve(std::string_view name, Usage usage,
                                         const Request& like) const {
  v1::MethodInfo method = connection_->resolve({std::string(name)}, like).method;
  std::vector<std::string> positions = parameter_names(method);
  return std::make_shared<Target>(*connection_, std::move(method), std::move(usage),
                                  std::move(positions), /*by_id=*/true);
}

std::shared_ptr<Target> Session::kept(std::string_view name, Form form, Arguments arguments,
                                      Type reply) const {
  const auto known = known_.find(name);
  if (known == known_.end()) return nullptr;
  for (const std::shared_ptr<Target>& target : known->second.targets) {
    if (target->usage().matches(form, arguments, reply)) return target;
  }
  return nullptr;
}

std::shared_ptr<Target> Session::find(std::string_view name, Form form, Arguments arguments,
                                      Type reply, const Request& like) {
  std::unique_lock lock(mutex_);
  if (auto target = kept(name, form, arguments, reply)) return target;
  lock.unlock();
  v1::MethodInfo method = connection_->resolve({std::string(name)}, like).method;
  lock.lock();
  if (auto target = kept(name, form, arguments, reply)) return target;

  // `f(1, 2)` and `f(1L, 2L)` reach the same parameters, even if these have since changed places.
  Usage usage(form, arguments, reply);
  Known& known = known_[std::string(name)];
  if (known.targets.empty() || !still_has(method, usage, known.positions)) {
    known.positions = parameter_names(method);
  }
  // JSON names its own arguments, and the server checks them.
  const bool by_id = !usage.in_json();
  return known.targets.emplace_back(std::make_shared<Target>(
      *connection_, std::move(method), std::move(usage), known.positions, by_id));
}

void Session::send(const std::shared_ptr<Call>& call, bool blocking) {
  if (blocking && Batcher::on_own_thread()) {
    return Call::finish(call, connection_->call(*call, call->result));
  }
  if (blocking && !batcher_->busy() && !calling_directly_.exchange(true)) {
    Status status = connection_->call(*call, call->result);
    calling_directly_ = false;
    return Call::finish(call, std::move(status));
  }
  std::call_once(thread_started_, [this] { thread_ = std::thread(&Batcher::run, batcher_); });
  batcher_->submit(call);
}

void cancel_call(Session& session, const std::shared_ptr<Call>& call) { session.cancel(call); }

}  // namespace byname::detail::remote
