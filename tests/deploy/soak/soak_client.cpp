// usage: soak_client ADDRESS SEED SECONDS [CA_FILE]
// Two threads share a connection to soak_server, mix every kind of call on it, and check each
// answer. It prints "busy" once it holds objects, and exits with 1 after the first wrong answer.

#include <algorithm>
#include <array>
#include <byname/client.hpp>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <random>
#include <source_location>
#include <thread>

namespace {

using byname::Code;
using byname::Future;
using byname::Remote;
using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;

/// A burst of this many large messages is more than the server may hold.
constexpr int burst = 16;
constexpr int large_bytes = 300'000;

void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::cerr << "A wrong answer at line " << where.line() << '\n';
  std::_Exit(1);
}

class User {
 public:
  User(const byname::Client& shared, std::function<byname::Client()> connect, int seed)
      : client_(shared), connect_(std::move(connect)), seed_(seed), random_(seed) {}

  /// Does each action once, however slow the machine is, and then any of them until `end`.
  void run_until(Clock::time_point end) {
    std::array actions{&User::call_alone,       &User::send_a_burst,
                       &User::make_a_burst,     &User::chain,
                       &User::call_back,        &User::keep_a_callback,
                       &User::listen_slowly,    &User::read_slowly,
                       &User::stream_both_ways, &User::abandon_a_stream,
                       &User::give_up_on_calls, &User::leave_in_mid_call};
    counter_ = make(total_);
    std::cout << "busy\n" << std::flush;
    std::ranges::shuffle(actions, random_);
    for (const auto action : actions) (this->*action)();
    while (Clock::now() < end) (this->*any_of(actions))();
    expect(counter_.call<int>("value") == total_);
  }

 private:
  int below(int limit) { return std::uniform_int_distribution(0, limit - 1)(random_); }
  void pause() { std::this_thread::sleep_for(microseconds(below(4000))); }

  template <class T, std::size_t Size>
  T any_of(const std::array<T, Size>& choices) {
    return choices[below(Size)];
  }

  std::string any_service() {
    return any_of(std::array{"soak.Object.", "soak.Pinned.", "soak.Looped."});
  }

  std::string any_echo() {
    return any_service() + any_of(std::array{"plain", "concurrent", "nonblocking", "coroutine"});
  }

  /// No other call has this text, in any part of it.
  std::string new_tag(std::size_t bytes) {
    std::string tag = std::to_string(seed_) + '/' + std::to_string(++tags_) + ' ';
    while (tag.size() < bytes) tag += tag;
    tag.resize(bytes);
    return tag;
  }

  Remote make(int start) {
    return client_.call<Remote>(
        any_of(std::array{"test.Maker.make", "test.Maker.make_independent"}), start);
  }

  void call_alone() {
    const std::string tag = new_tag(any_of(std::array{30, 5000, large_bytes}));
    expect(client_.call<std::string>(any_echo(), tag, 0, false) == tag);
    const std::string reason = new_tag(30);
    expect(client_.call_async(any_echo(), reason, 0, true).status().message() == reason);
  }

  void send_a_burst() {
    std::vector<std::pair<std::string, Future<std::string>>> calls;
    for (int i = 0; i < burst; ++i) {
      const std::string tag = new_tag(large_bytes + below(1000));
      calls.emplace_back(tag, client_.call_async<std::string>(any_echo(), tag, below(300), false));
    }
    call_back();
    for (auto& [tag, reply] : calls) expect(reply.get() == tag);
  }

  void make_a_burst() {
    using Made = std::pair<Remote, std::string>;
    std::vector<Future<Made>> calls;
    for (int i = 0; i < burst; ++i) {
      calls.push_back(client_.call_async<Made>("test.Maker.make_with_text", large_bytes + i));
    }
    for (int i = 0; i < burst; ++i) {
      const auto [made, text] = calls[i].get();
      expect(text == std::string(large_bytes + i, 'x') && made.call<int>("add", i) == i);
    }
  }

  void chain() {
    const int start = below(100);
    const auto made = client_.call_async<Remote>("test.Maker.make", start);
    const auto child = made->call_async<Remote>("child");
    expect(counter_.call<int>("absorb", child) == (total_ += start));
    counter_.call("work_on_both", child);
    counter_ = counter_.call<Remote>("clone");
  }

  void call_back() {
    const auto nested = [this](int value) { return counter_.call<int>("add", 2) + value; };
    expect(counter_.call<int>("apply", nested) == 2 * total_ + 2);
    total_ += 2;
    const auto visitor = [](const Remote& given) { return given.call<int>("value") == 7; };
    expect(client_.call<bool>("test.Callbacks.visit", visitor));
  }

  void keep_a_callback() {
    const int step = below(100);
    counter_.call("keep", [step](int value) { return value + step; });
    expect(counter_.call<int>("apply_kept") == total_ + step);
  }

  void listen_slowly() {
    int heard = 0;
    const auto listener = [&](int step, const std::string& text) {
      expect(step == heard++ && text == std::string(large_bytes, 'x'));
      pause();
    };
    client_.call("test.Callbacks.progress", 4, listener, large_bytes);
    expect(heard == 4);
  }

  void read_slowly() {
    const std::string tag = new_tag(any_of(std::array{5000, large_bytes}));
    auto endless =
        client_.stream<std::string>(any_service() + any_of(std::array{"sink", "writer"}), tag);
    for (int i = 0; i < 4; ++i) {
      expect(endless.read() == tag);
      pause();
    }
  }

  void stream_both_ways() {
    auto totals = counter_.open<int, int>("running_totals");
    for (int amount = 0; amount < 5; ++amount) {
      expect(totals.write(amount) && totals.read() == (total_ += amount));
    }
    totals.close();
    expect(!totals.read());
  }

  void abandon_a_stream() {
    auto made = client_.stream<Remote>("test.Maker.make_stream", 200);
    const Remote first = made.read().value();
    made.cancel();
    expect(first.call<int>("value") == 0);
  }

  void give_up_on_calls() {
    const auto hurried = client_.with({.timeout = microseconds(200 + below(3000))});
    const std::string tag = new_tag(large_bytes);
    auto echo = hurried.call_async<std::string>(any_echo(), tag, below(2000), false);
    auto made = client_.call_async<std::vector<Remote>>("test.Maker.make_many", 20);
    pause();
    made.cancel();
    expect(echo.status().code() == Code::deadline_exceeded || echo.get() == tag);
    expect(made.status().code() == Code::cancelled || made.get().size() == 20);
  }

  void leave_in_mid_call() {
    const byname::Client brief = connect_();
    const std::string tag = new_tag(large_bytes);
    expect(brief.call<std::string>(any_echo(), tag, 0, false) == tag);
    const auto held = brief.call<Remote>("test.Maker.make");
    for (int i = 0; i < 4; ++i) {
      std::ignore = brief.call_async("test.Maker.make_with_text", large_bytes);
    }
    pause();
  }

  byname::Client client_;
  std::function<byname::Client()> connect_;
  int seed_;
  std::mt19937 random_;
  int tags_ = 0;
  Remote counter_;
  /// What `counter_` should hold.
  int total_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  // A full server refuses a call before it runs, and the client then sends it again.
  const byname::ClientOptions options{.tls_ca = argc > 4 ? argv[4] : "",
                                      .wait_for_server = std::chrono::minutes(5)};
  const auto connect = [&] { return byname::Client(argv[1], options); };
  const int seed = std::stoi(argv[2]);
  const auto end = Clock::now() + microseconds(std::llround(std::stod(argv[3]) * 1e6));
  const byname::Client shared = connect();
  const std::jthread other([&] { User(shared, connect, 2 * seed).run_until(end); });
  User(shared, connect, 2 * seed + 1).run_until(end);
}
