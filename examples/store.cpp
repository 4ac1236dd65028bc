// State and streams. The class has no lock: its methods take the object's turn one at a time, and
// a coroutine gives the turn up at each co_await.

#include <byname/async.hpp>
// After byname's header, which has the include that Asio 1.81 lacks.
#include <boost/asio/experimental/channel.hpp>
#include <list>
#include <map>

#include "demo.hpp"

namespace demo {

namespace asio = boost::asio;

struct Entry {
  std::string key;
  /// Nothing if the key was erased.
  std::optional<std::string> value;
};
BOOST_DESCRIBE_STRUCT(Entry, (), (key, value))

class Store {
 public:
  void put(const std::string& key, const std::string& value) {
    values_[key] = value;
    announce({key, value});
  }

  const std::string& get(const std::string& key) const {
    if (const auto found = values_.find(key); found != values_.end()) return found->second;
    throw byname::Error(byname::Code::not_found, "no such key: " + key);
  }

  bool erase(const std::string& key) {
    if (values_.erase(key) == 0) return false;
    announce({key, std::nullopt});
    return true;
  }

  std::map<std::string, std::string> list(const std::string& prefix) const {
    auto end = values_.lower_bound(prefix);
    const auto begin = end;
    while (end != values_.end() && end->first.starts_with(prefix)) ++end;
    return {begin, end};
  }

  asio::awaitable<std::uint64_t> load(byname::Source<Entry> entries) {
    std::uint64_t count = 0;
    while (const auto entry = co_await entries.read()) {
      entry->value ? put(entry->key, *entry->value) : void(erase(entry->key));
      ++count;
    }
    co_return count;
  }

  asio::awaitable<void> watch(std::string prefix, byname::Sink<Entry> out) {
    // When the caller leaves, the co_await below throws and this subscription goes.
    const auto watcher = std::make_shared<Watcher>(co_await asio::this_coro::executor, prefix);
    watchers_.remove_if([](const auto& earlier) { return earlier.expired(); });
    watchers_.emplace_back(watcher);
    while (!watcher->fell_behind) {
      const Entry change = co_await watcher->changes.async_receive(asio::use_awaitable);
      co_await out.write(change);
    }
    throw byname::Error(byname::Code::resource_exhausted, "the watcher fell too far behind");
  }

 private:
  struct Watcher {
    Watcher(const asio::any_io_executor& executor, std::string prefix)
        : changes(executor, 1024), prefix(std::move(prefix)) {}
    asio::experimental::channel<void(boost::system::error_code, Entry)> changes;
    std::string prefix;
    bool fell_behind = false;
  };

  void announce(const Entry& change) {
    for (const auto& subscription : watchers_) {
      const auto watcher = subscription.lock();
      if (!watcher || !change.key.starts_with(watcher->prefix)) continue;
      if (!watcher->changes.try_send(boost::system::error_code(), change)) {
        watcher->fell_behind = true;
      }
    }
  }

  std::map<std::string, std::string> values_;
  std::list<std::weak_ptr<Watcher>> watchers_;
};

void expose_store(byname::Registry& registry) {
  using byname::arg;
  registry.expose(
      "demo.Store", std::make_shared<Store>(),
      byname::Class<Store>()
          .doc("A key-value store in memory.")
          .def("put", &Store::put, arg("key"), arg("value"), "Sets a key's value.")
          .def("get", &Store::get, arg("key"), "A key's value, or NOT_FOUND.")
          .def("erase", &Store::erase, arg("key"), "Removes a key, and says whether it was there.")
          .def("list", &Store::list, arg("prefix") = "", "The entries whose keys start so.")
          .def("load", &Store::load, "Applies a stream of entries, and counts them.")
          .def("watch", &Store::watch, arg("prefix") = "",
               "Streams each later write to a key that starts so, from any caller."));
}

}  // namespace demo
