#include "runtime_containers.hpp"

#include <algorithm>
#include <byname/reflection/value.hpp>
#include <map>

namespace byname::detail {
namespace {

/// Boxes, because a value of an unknown type cannot be moved to make room.
using BoxList = std::vector<Box>;

struct KeyOrder {
  using is_transparent = void;
  bool operator()(Value a, Value b) const {
    return compare_values(a.type(), a.address(), b.address()) < 0;
  }
  bool operator()(const Box& a, const Box& b) const { return (*this)(a.value(), b.value()); }
  bool operator()(const Box& a, Value b) const { return (*this)(a.value(), b); }
  bool operator()(Value a, const Box& b) const { return (*this)(a, b.value()); }
};
using BoxMap = std::map<Box, Box, KeyOrder>;

Box box_moved(Type type, void* value) {
  Box box(type);
  type.data().move(type.data(), box.address(), value);
  return box;
}

class BoxListAccess final : public ListAccess {
 public:
  explicit BoxListAccess(Type element) : element_(element) {}

  Style style() const override { return Style::container; }
  std::size_t size(const void* list) const override { return as<BoxList>(list).size(); }
  const void* at(const void* list, std::size_t index) const override {
    return as<BoxList>(list)[index].address();
  }
  bool mutable_elements() const override { return true; }
  bool for_each(const void* list, FunctionRef<bool(const void*)> visit) const override {
    return std::ranges::all_of(as<BoxList>(list),
                               [visit](const Box& box) { return visit(box.address()); });
  }
  void clear(void* list) const override { as<BoxList>(list).clear(); }
  void insert(void* list, void* element) const override {
    as<BoxList>(list).push_back(box_moved(element_, element));
  }

 private:
  Type element_;
};

class BoxMapAccess final : public MapAccess {
 public:
  BoxMapAccess(Type key, Type value) : key_(key), value_(value) {}

  std::size_t size(const void* map) const override { return as<BoxMap>(map).size(); }
  bool for_each(const void* map, FunctionRef<bool(const void*, const void*)> visit) const override {
    return std::ranges::all_of(as<BoxMap>(map), [visit](const auto& entry) {
      return visit(entry.first.address(), entry.second.address());
    });
  }
  const void* find(const void* map, const void* key) const override {
    const auto found = as<BoxMap>(map).find(Value(key_, const_cast<void*>(key)));
    return found == as<BoxMap>(map).end() ? nullptr : found->second.address();
  }
  void clear(void* map) const override { as<BoxMap>(map).clear(); }
  void* insert(void* map, void* key) const override {
    auto& entries = as<BoxMap>(map);
    return entries.insert_or_assign(entries.end(), box_moved(key_, key), Box(value_))
        ->second.address();
  }

 private:
  Type key_;
  Type value_;
};

}  // namespace

void make_runtime_list(TypeData& data) {
  fill_lifecycle<BoxList>(data);
  data.kind = Kind::list;
  data.access = new BoxListAccess(data.element);
}

void make_runtime_map(TypeData& data) {
  fill_lifecycle<BoxMap>(data);
  data.kind = Kind::map;
  data.access = new BoxMapAccess(data.key, data.element);
}

}  // namespace byname::detail
