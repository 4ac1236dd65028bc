#include "client_session.hpp"

#include <algorithm>
#include <byname/client/detail/remote_types.hpp>

#include "keeper.hpp"

namespace byname::detail::remote {
namespace {

/// How many names a client keeps resolved, and for how many more it remembers what positions meant.
constexpr std::size_t most_resolved = 4096;
constexpr std::size_t most_lapsed = 65'536;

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

ClientSession::ClientSession(std::shared_ptr<ByteChannel> channel, const ClientOptions& options)
    : connection_(std::make_shared<const RetryingConnection>(std::move(channel), options)),
      batcher_(std::make_shared<Batcher>(connection_)) {}

ClientSession::~ClientSession() {
  if (!thread_.joinable()) return;
  batcher_->stop();
  // A callback may have held the last copy of the client.
  if (thread_.get_id() == std::this_thread::get_id()) {
    thread_.detach();
  } else {
    thread_.join();
  }
}

std::shared_ptr<Target> ClientSession::resolve(std::string_view name, Usage usage,
                                               const EncodedRequest& like) const {
  v1::MethodInfo method = connection_->resolve({std::string(name)}, like).method;
  std::vector<std::string> positions = parameter_names(method);
  return std::make_shared<Target>(std::move(method), std::move(usage), std::move(positions),
                                  /*by_id=*/true);
}

std::shared_ptr<Target> ClientSession::kept(std::string_view name, Form form, Arguments arguments,
                                            Type reply) const {
  const auto known = known_.find(name);
  if (known == known_.end()) return nullptr;
  for (const std::shared_ptr<Target>& target : known->second.targets) {
    if (target->usage().matches(form, arguments, reply)) return target;
  }
  return nullptr;
}

std::shared_ptr<Target> ClientSession::find(std::string_view name, Form form, Arguments arguments,
                                            Type reply, const EncodedRequest& like) {
  std::unique_lock lock(mutex_);
  if (auto target = kept(name, form, arguments, reply)) return target;
  lock.unlock();
  v1::MethodInfo method = connection_->resolve({std::string(name)}, like).method;
  lock.lock();
  if (auto target = kept(name, form, arguments, reply)) return target;

  // `f(1, 2)` and `f(1L, 2L)` reach the same parameters, even if these have since changed places.
  Usage usage(form, arguments, reply);
  const auto known = known_.find(name);
  std::vector<std::string> positions =
      known != known_.end() && still_has(method, usage, known->second.positions)
          ? known->second.positions
          : parameter_names(method);
  // JSON names its own arguments, and the server checks them.
  const bool by_id = !usage.in_json();
  auto target = std::make_shared<Target>(std::move(method), std::move(usage), positions, by_id);
  keep(name, std::move(positions), target);
  return target;
}

void ClientSession::keep(std::string_view name, std::vector<std::string> positions,
                         std::shared_ptr<Target> target) {
  const auto [entry, is_new] = known_.try_emplace(std::string(name));
  Known& known = entry->second;
  if (!is_new) (known.targets.empty() ? lapsed_ : resolved_).erase(known.place);
  known.place = resolved_.emplace(resolved_.end(), entry->first);
  known.positions = std::move(positions);
  known.targets.push_back(std::move(target));
  if (resolved_.size() > most_resolved) {
    known_.find(resolved_.front())->second.targets.clear();
    lapsed_.splice(lapsed_.end(), resolved_, resolved_.begin());
  }
  if (lapsed_.size() > most_lapsed) {
    known_.erase(known_.find(lapsed_.front()));
    lapsed_.pop_front();
  }
}

void ClientSession::answer_pings() {
  std::call_once(keeper_started_, [this] { keeper_ = start_keeper(*connection_, *batcher_); });
}

void ClientSession::send(const std::shared_ptr<PendingCall>& call, bool blocking) {
  if (blocking && Batcher::on_own_thread()) {
    return PendingCall::finish(call, connection_->call(*call, call->result));
  }
  if (blocking && !batcher_->busy() && !calling_directly_.exchange(true)) {
    Status status = connection_->call(*call, call->result);
    calling_directly_ = false;
    return PendingCall::finish(call, std::move(status));
  }
  std::call_once(thread_started_, [this] {
    answer_pings();
    thread_ = std::thread(&Batcher::run, batcher_);
  });
  call->blocking = blocking;
  batcher_->submit(call);
}

void cancel_call(ClientSession& session, const std::shared_ptr<PendingCall>& call) {
  session.cancel(call);
}

}  // namespace byname::detail::remote
