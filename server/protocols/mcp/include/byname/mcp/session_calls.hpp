#pragma once

#include <byname/call/lane.hpp>
#include <map>

namespace byname::mcp {

/// The tool calls that are running for clients of the revisions with sessions. Such a client
/// cancels by a notification, which may come on any connection. A session has no other state, so
/// every replica accepts it. Thread-safe.
class SessionCalls {
 public:
  /// Only for its lane, which it must not outlive.
  class Member {
   public:
    virtual void cancel() = 0;

   protected:
    ~Member() = default;
  };

  struct Key {
    std::string caller;
    std::string session;
    std::string request_id;

    auto operator<=>(const Key&) const = default;
  };

 private:
  struct Running {
    detail::Lane* lane;
    Member* member;
  };
  using Table = std::multimap<Key, Running>;

 public:
  using Place = Table::iterator;

  /// Too random to guess.
  static std::string new_session();

  Place enter(Key key, detail::Lane& lane, Member& member);
  void leave(Place place);
  /// Soon, if there is such a call.
  void cancel(const Key& key);

  /// How many of them have lost their connection.
  std::atomic<std::size_t> orphans = 0;

 private:
  /// Null members if there is none.
  Running find(const Key& key) const;

  std::mutex mutex_;
  Table running_;
};

}  // namespace byname::mcp
