#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <byname/codec/json/members.hpp>
#include <byname/codec/json_rpc.hpp>
#include <byname/codec/json_string.hpp>
#include <condition_variable>
#include <map>
#include <mutex>

#include "commands.hpp"
#include "input_file.hpp"
#include "terminal.hpp"

namespace byname::cli {
namespace {

/// The server reads each message. All that the bridge needs to know is whom it concerns.
struct Addressing {
  explicit Addressing(std::string_view line) {
    Scratch scratch(std::pmr::get_default_resource());
    json_rpc::Envelope envelope;
    if (!envelope.parse(line, scratch).ok() || envelope.is_batch) return;
    const json_rpc::RequestObject& request = envelope.requests.front();
    if (request.id != "null") id = request.id;
    if (request.method != "notifications/cancelled") return;
    json::WantedMember cancelled{"requestId", json::WantedMember::Form::any};
    if (json::find_members(request.params, {&cancelled, 1}, scratch).ok()) {
      cancels = cancelled.value.value_or("");
    }
  }

  /// Each is JSON text, or empty.
  std::string id;
  std::string cancels;
};

/// For a message that did not reach the server's side of the protocol, or got no answer from it.
std::string failure_text(const Status& failure) {
  if (failure.code() == Code::unimplemented) return "the server does not serve MCP; see --no-mcp";
  return fmt::format("{}: {}", code_name(failure.code()), failure.message());
}

/// Its calls keep it, since they may end after the command has.
class McpBridge : public std::enable_shared_from_this<McpBridge> {
 public:
  explicit McpBridge(bool int64_as_strings) : int64_as_strings_(int64_as_strings) {}

  void forward(const Client& client, std::string_view line) {
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) return;
    const Addressing message(line);
    if (!message.cancels.empty()) return cancel(message.cancels);
    const auto call = std::make_shared<Future<std::string>>(
        client.call_async<std::string>("byname.v1.Mcp.send", line, int64_as_strings_));
    std::unique_lock lock(mutex_);
    const auto entry = open_.emplace(message.id, Open{call});
    lock.unlock();
    call->then([bridge = shared_from_this(), entry](Future<std::string> ended) {
      bridge->finish(entry, std::move(ended));
    });
  }

  /// Until every message has had its answer, or nobody is left to read them.
  void wait() {
    std::unique_lock lock(mutex_);
    pollfd output{STDOUT_FILENO, 0, 0};
    while (!open_.empty() && poll(&output, 1, 0) == 0) {
      ended_.wait_for(lock, std::chrono::milliseconds(100));
    }
    if (write_failure_) std::rethrow_exception(write_failure_);
  }

 private:
  struct Open {
    std::shared_ptr<Future<std::string>> call;
    bool cancelled = false;
  };
  using Calls = std::multimap<std::string, Open>;

  void cancel(const std::string& id) {
    std::unique_lock lock(mutex_);
    const auto entry = open_.find(id);
    if (entry == open_.end()) return;
    entry->second.cancelled = true;
    const auto call = entry->second.call;
    lock.unlock();
    call->cancel();
  }

  void finish(Calls::iterator entry, Future<std::string> ended) {
    const std::lock_guard lock(mutex_);
    try {
      if (!entry->second.cancelled) print_response(entry->first, std::move(ended));
    } catch (const std::exception&) {
      write_failure_ = std::current_exception();
    }
    open_.erase(entry);
    ended_.notify_all();
  }

  static void print_response(std::string_view id, Future<std::string> ended) {
    if (ended.status().ok()) {
      if (const std::string response = ended.get(); !response.empty()) print_line(response);
      return;
    }
    const std::string reason = failure_text(ended.status());
    print_complaint(reason);
    if (id.empty()) return;
    StringOutput message;
    write_json_string(reason, message);
    print_line(fmt::format(R"({{"jsonrpc":"2.0","id":{},"error":{{"code":{},"message":{}}}}})", id,
                           json_rpc::internal_error, message.view()));
  }

  const bool int64_as_strings_;
  std::mutex mutex_;
  std::condition_variable ended_;
  Calls open_;
  std::exception_ptr write_failure_;
};

}  // namespace

void bridge_mcp(const Client& client, bool int64_as_strings) {
  const auto bridge = std::make_shared<McpBridge>(int64_as_strings);
  InputFile input("-");
  std::string line;
  for (std::string_view piece = input.read_some(); !piece.empty(); piece = input.read_some()) {
    for (std::size_t end = piece.find('\n'); end != piece.npos; end = piece.find('\n')) {
      line += piece.substr(0, end);
      piece.remove_prefix(end + 1);
      bridge->forward(client, std::exchange(line, {}));
    }
    input.check_size(line.size() + piece.size());
    line += piece;
  }
  bridge->forward(client, line);
  bridge->wait();
}

}  // namespace byname::cli
