#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <byname/dispatch/detail/binding.hpp>

namespace byname::detail {

/// Finds one catalog's methods by their handle ids. Exposing an object works out none of its ids: a
/// method is entered when its name is looked up, and all others when an unknown id is. Thread-safe.
class IdIndex {
 public:
  void add(const Service& service);
  void remove(const Service& service);

  /// False, with an error in the log, if another method has that id. It must then not be served.
  bool enter(const Binding& binding, const ServedMethod& method);
  const Binding* find(std::uint64_t id);

 private:
  struct Place {
    const Service* service;
    const ServedMethod* method;
  };

  bool enter(std::uint64_t id, Place place);

  std::mutex mutex_;
  boost::unordered_flat_map<std::uint64_t, Place> places_;
  boost::unordered_flat_map<const Service*, std::vector<std::uint64_t>> entered_;
  /// Those that may have methods still to enter.
  boost::unordered_flat_set<const Service*> incomplete_;
};

}  // namespace byname::detail
