#include "client_session.hpp"

#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <ranges>

#include "keeper.hpp"
#include "settings.hpp"

namespace byname::detail::remote {
namespace {

bool is_stoppable(const PendingCall& call) {
  return call.options && call.options->stop.stop_possible();
}

/// The calls of a chain are made one just after another, and should leave together.
bool is_in_chain(const Attachments& attachments) {
  return !attachments.stream &&
         (attachments.promised || std::ranges::any_of(attachments.objects, [](const auto& object) {
            return object->pending.load();
          }));
}

}  // namespace

ClientSession::ClientSession(std::shared_ptr<ByteChannel> channel, const ClientOptions& options)
    : interceptors_(options.interceptors),
      batcher_(std::make_shared<Batcher>(std::move(channel), options)) {}

ClientSession::~ClientSession() {
  if (!thread_.joinable()) return;
  desk().stop();
  // A callback or a result may have held the last copy of the client.
  const std::thread::id here = std::this_thread::get_id();
  if (here == thread_.get_id() || here == keeper_.get_id()) {
    keeper_.request_stop();
    keeper_.detach();
    thread_.detach();
  } else {
    thread_.join();
  }
}

void ClientSession::intercept(std::string_view method, EncodedRequest& request) const {
  using Ends = std::vector<std::function<void(const Status&)>>;
  const auto ends = std::make_shared<Ends>();
  request.on_outcome = [ends](const Status& outcome) {
    for (const auto& end : std::views::reverse(*ends)) end(outcome);
  };
  CallOptions options = request.options ? *request.options : CallOptions();
  for (const ClientInterceptor& interceptor : interceptors_) {
    if (auto end = interceptor(method, options.metadata)) ends->push_back(std::move(end));
  }
  normalize_metadata(options.metadata);
  request.options = std::make_shared<const CallOptions>(std::move(options));
}

void ClientSession::answer_pings() {
  std::call_once(keeper_started_, [this] { keeper_ = start_keeper(batcher_); });
}

bool ClientSession::may_stream_alone(const PendingCall& call) const {
  return !call.attachments && !desk().in_callback() &&
         (!batcher_->has_held() || call.binding->gives_references());
}

bool ClientSession::may_go_alone(const PendingCall& call) const {
  return call.blocking && !call.attachments && !is_stoppable(call) && !desk().in_callback();
}

void ClientSession::send_alone(PendingCall& call) const {
  call.finish(connection().call(call, call.result));
}

void ClientSession::send(const std::shared_ptr<PendingCall>& call) {
  if (may_go_alone(*call)) {
    // References in JSON are leased, as no Remote is there to keep a pipe open for them.
    if (call->binding->gives_references()) return send_alone(*call);
    if (desk().in_then() && !batcher_->has_held()) return send_alone(*call);
    if (!desk().busy() && !batcher_->has_held() && !calling_alone_.exchange(true)) {
      send_alone(*call);
      calling_alone_ = false;
      return;
    }
  }
  std::call_once(thread_started_, [this] {
    batcher_->session = weak_from_this();
    answer_pings();
    thread_ = std::thread([batcher = batcher_] { batcher->desk().run(); });
  });
  desk().note_maker(*call);
  if (is_stoppable(*call)) {
    auto cancel = [desk = batcher_->shared_desk(), weak = std::weak_ptr(call)] {
      // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the call owns this closure
      const std::shared_ptr<CallDesk> kept = desk;
      if (auto stopped = weak.lock()) kept->cancel(stopped, cause_of_stop(*stopped));
    };
    attach(*call).on_stop.emplace(call->options->stop, std::move(cancel));
  }
  if (CallbackGroup* const group = callbacks_of(*call)) group->call = call;
  call->attended = call->attachments || call->nested || (call->blocking && batcher_->has_held());
  if (call->blocking && call->attended) return desk().attend(call);
  desk().submit(call, call->attachments && is_in_chain(*call->attachments));
  if (call->blocking) call->sleep_until_finished();
}

std::string ClientSession::new_reference() {
  constexpr std::size_t reference_bytes = 16;
  constexpr std::size_t most_from_system = 256;
  const std::lock_guard lock(random_mutex_);
  if (random_.empty()) {
    std::vector<unsigned char> fresh(most_from_system);
    if (getentropy(fresh.data(), fresh.size()) != 0) {
      throw std::system_error(errno, std::system_category(), "getentropy");
    }
    random_ = std::move(fresh);
  }
  std::string reference(2 * reference_bytes, '0');
  boost::algorithm::hex_lower(random_.end() - reference_bytes, random_.end(), reference.data());
  random_.resize(random_.size() - reference_bytes);
  return reference;
}

void wait_for_call(ClientSession& session, const std::shared_ptr<PendingCall>& call) {
  if (session.desk().in_then()) {
    throw Error(Code::failed_precondition,
                "a callback cannot wait for a future, as no reply could arrive; use then()");
  }
  if (call->attended || session.desk().in_callback()) return session.desk().attend(call);
  call->sleep_until_finished();
}

void send_promptly(ClientSession& session) { session.desk().hurry(); }

void cancel_call(ClientSession& session, const std::shared_ptr<PendingCall>& call) {
  const auto whole = call->attachments ? call->attachments->whole.lock() : nullptr;
  session.desk().cancel(whole ? whole : call, caller_cancelled());
}

}  // namespace byname::detail::remote
