#include <fcntl.h>
#include <unistd.h>

#include <byname/testing.hpp>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <system_error>

namespace byname {
namespace {

/// A new folder that only this user can enter, for one socket.
class SocketFolder {
 public:
  SocketFolder() : path_(std::filesystem::temp_directory_path() / "byname-XXXXXX") {
    if (::mkdtemp(path_.data()) != nullptr) {
      descriptor_ = ::open(path_.c_str(), O_PATH | O_CLOEXEC);
    }
    if (descriptor_ < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
    }
  }
  SocketFolder(const SocketFolder&) = delete;
  SocketFolder& operator=(const SocketFolder&) = delete;
  ~SocketFolder() {
    ::close(descriptor_);
    ::rmdir(path_.c_str());
  }

  /// A socket's path has at most 107 bytes, which a test runner's temporary folder may exceed. The
  /// socket is named for its folder, since a later one may get the same descriptor.
  std::string address() const {
    return "unix:/proc/self/fd/" + std::to_string(descriptor_) + path_.substr(path_.rfind('/'));
  }

 private:
  std::string path_;
  int descriptor_ = -1;
};

/// The callers that a test has chosen, each under a token of its own.
class ChosenCallers {
 public:
  std::string add(Caller caller) {
    const std::lock_guard lock(mutex_);
    std::string token = "byname-test-caller-" + std::to_string(by_token_.size());
    by_token_.emplace(token, std::move(caller));
    return token;
  }

  std::optional<Caller> find(std::string_view token) const {
    const std::lock_guard lock(mutex_);
    const auto found = by_token_.find(token);
    if (found == by_token_.end()) return std::nullopt;
    return found->second;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Caller, std::less<>> by_token_;
};

Options for_tests(Options options, std::string address, const ChosenCallers& chosen) {
  options.allow_anonymous |=
      !options.authenticate && options.tokens.empty() && options.tls_client_ca.empty();
  options.authenticate = [&chosen, own = options.authenticate](const Credentials& sent) {
    std::optional<Caller> caller = chosen.find(sent.token().value_or(""));
    return caller || !own ? caller : own(sent);
  };
  options.listen = std::move(address);
  options.admin_listen = options.tls_cert = options.tls_key = options.tls_client_ca = "";
  options.drain_delay = {};
  options.grace = std::min<Options::Duration>(options.grace, std::chrono::milliseconds(200));
  return options;
}

}  // namespace

struct TestServer::State {
  State(Registry& registry, Options options)
      : server(registry, for_tests(std::move(options), folder.address(), callers)) {
    server.start();
  }

  SocketFolder folder;
  ChosenCallers callers;
  Server server;
};

TestServer::TestServer(Registry& registry, Options options)
    : state_(std::make_unique<State>(registry, std::move(options))) {}

TestServer::~TestServer() = default;

Client TestServer::client_as(Caller caller, ClientOptions options) {
  options.token = state_->callers.add(std::move(caller));
  return client(options);
}

Client TestServer::client(const ClientOptions& options) const {
  return Client(state_->folder.address(), options);
}

Server& TestServer::server() { return state_->server; }

}  // namespace byname
