#include "switchboard.hpp"

#include <algorithm>

namespace byname::detail::remote {
namespace {

/// An idle connection may have closed unseen, and a call written to it could not be repeated. So
/// one that has not been read for this long is read first.
constexpr std::chrono::milliseconds longest_unread(1);
constexpr std::chrono::milliseconds first_dial_pause(20);
constexpr std::chrono::milliseconds longest_dial_pause(1000);

}  // namespace

void Switchboard::Signal::on_change() {
  raised_.store(true, std::memory_order_relaxed);
  changed_.notify_all();
  if (board_.leader_ == this) board_.wake_leader();
}

Switchboard::Switchboard(ConnectionSettings settings) : settings_(std::move(settings)) {}

Switchboard::~Switchboard() {
  closing_.ring();
  if (dialer_.joinable()) dialer_.join();
}

void Switchboard::start(ClientStream& stream) {
  const Deadline now = Clock::now();
  if (now >= stream.deadline()) return stream.end(deadline_passed());
  catch_up(now);
  if (connected()) {
    connections_.back()->start(stream, now);
    return flush();
  }
  if (!dialing_) dial(now);
  if (!dialing_) return stream.end(dial_failure_);
  unplaced_.push_back(&stream);
}

void Switchboard::abort(ClientStream& stream, Status cause) {
  std::erase(unplaced_, &stream);
  stream.abort(std::move(cause));
  flush();
}

void Switchboard::dial(Deadline now) {
  if (now < next_dial_) return;
  if (dialer_.joinable()) dialer_.join();
  try {
    dialer_ = std::thread([this] { on_dialed(connect_to(settings_, closing_)); });
    dialing_ = true;
  } catch (const std::system_error& error) {
    dial_failure_ = {Code::unavailable, std::string("cannot start a thread: ") + error.what()};
  }
}

void Switchboard::on_dialed(Result<std::unique_ptr<ClientConnection>> outcome) {
  const Lock held = lock();
  const Deadline now = Clock::now();
  dialing_ = false;
  if (outcome.ok()) {
    dial_pause_ = {};
    connections_.push_back(std::move(*outcome));
  } else {
    dial_failure_ = outcome.status();
    dial_pause_ = std::clamp(2 * dial_pause_, first_dial_pause, longest_dial_pause);
    // The clock's low digits spread out the clients that lost one server together.
    next_dial_ = now + dial_pause_ - now.time_since_epoch() % (dial_pause_ / 4);
  }
  for (ClientStream* stream : std::exchange(unplaced_, {})) {
    outcome.ok() ? connections_.back()->start(*stream, now) : stream->end(dial_failure_);
  }
  flush();
}

Switchboard::Interests Switchboard::interests() const {
  Interests all;
  for (const auto& connection : connections_) all.push_back(connection->socket().interest());
  return all;
}

bool Switchboard::prepare_to_sleep() {
  return std::ranges::all_of(
      connections_, [](const auto& connection) { return connection->socket().prepare_to_sleep(); });
}

Deadline Switchboard::keepalive_due() const {
  Deadline due = no_deadline;
  for (const auto& connection : connections_) due = std::min(due, connection->keepalive_due());
  return due;
}

void Switchboard::flush() {
  for (const auto& connection : connections_) connection->flush();
  const bool closed_some = std::erase_if(connections_, std::mem_fn(&ClientConnection::is_over)) > 0;
  if (leader_ == nullptr) return;
  const auto same = [](const pollfd& a, const pollfd& b) {
    return a.fd == b.fd && a.events == b.events;
  };
  if (closed_some || keepalive_due() < watched_until_ ||
      !std::ranges::equal(interests(), watched_, same) || !prepare_to_sleep()) {
    wake_leader();
  }
}

void Switchboard::catch_up(Deadline now) {
  if (now - read_at_ < longest_unread) return;
  read_at_ = now;
  for (const auto& connection : connections_) {
    connection->catch_up(now);
    connection->keep_alive(now);
  }
  flush();
}

void Switchboard::read_ready(const Interests& interests) {
  read_at_ = Clock::now();
  for (const auto& connection : connections_) {
    const ClientSocket& socket = connection->socket();
    const auto found = std::ranges::find(interests, socket.interest().fd, &pollfd::fd);
    if ((found != interests.end() && (found->revents & ~POLLOUT) != 0) ||
        socket.has_unseen_input()) {
      connection->receive(read_at_);
    }
    connection->keep_alive(read_at_);
  }
  flush();
}

void Switchboard::wake_leader() {
  if (!std::exchange(rung_, true)) doorbell_.ring();
}

void Switchboard::lead(Lock& lock, Signal& signal, Deadline until) {
  if (!prepare_to_sleep()) return read_ready({});
  leader_ = &signal;
  watched_ = interests();
  watched_until_ = until = std::min(until, keepalive_due());
  Interests ready = watched_;
  ready.push_back(doorbell_.interest());
  lock.unlock();
  await_events({ready.data(), ready.size()}, until);
  lock.lock();
  leader_ = nullptr;
  if (std::exchange(rung_, false)) doorbell_.clear();
  read_ready(ready);
}

void Switchboard::rest(Lock& lock, Signal& signal, Deadline until) {
  if (until == no_deadline) return signal.changed_.wait(lock);
  if (Clock::now() < until) signal.changed_.wait_until(lock, until);
}

void Switchboard::sleep(Lock& lock, Signal& signal, Deadline until) {
  if (leader_ == nullptr) return lead(lock, signal, until);
  followers_.push_back(&signal);
  rest(lock, signal, until);
  followers_.erase(std::ranges::find(followers_, &signal));
}

bool Switchboard::poll(Lock& lock, Signal& signal, Deadline until) {
  Interests ready;
  boost::container::small_vector<ClientSocket::Lookout, 2> links;
  for (const auto& connection : connections_) {
    ClientSocket::Lookout lookout = connection->socket().lookout();
    lookout.link ? links.push_back(std::move(lookout)) : ready.push_back(lookout.interest);
  }
  signal.raised_.store(false, std::memory_order_relaxed);
  polling_ = true;
  lock.unlock();
  bool has_event = false;
  do {
    has_event = std::ranges::any_of(links, &ClientSocket::Lookout::link_is_ready) ||
                (!ready.empty() && ::poll(ready.data(), ready.size(), 0) > 0);
  } while (!has_event && !signal.raised_.load(std::memory_order_relaxed) && Clock::now() < until);
  lock.lock();
  polling_ = false;
  if (has_event) read_ready(ready);
  return has_event || signal.raised_.load(std::memory_order_relaxed);
}

bool Switchboard::wait(Lock& lock, Signal& signal, Poller& poller, Deadline until,
                       FunctionRef<bool()> done) {
  bool is_done = done();
  if (is_done) return true;
  Deadline now = Clock::now();
  do {
    const Deadline began = now;
    const Deadline poll_until = std::min(until, began + poller.time_to_poll());
    if (polling_ || poll_until <= began || !poll(lock, signal, poll_until))
      sleep(lock, signal, until);
    now = Clock::now();
    if (until > began) poller.waited(began, now);
    is_done = done();
  } while (!is_done && now < until);
  if (leader_ == nullptr && !followers_.empty()) followers_.back()->changed_.notify_all();
  return is_done;
}

}  // namespace byname::detail::remote
