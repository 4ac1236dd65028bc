#include <byname/reflection/error_detail.hpp>
#include <byname/reflection/type.hpp>
#include <mutex>

namespace byname::detail {
namespace {

struct DetailTypeList {
  std::mutex mutex;
  std::vector<ErrorDetail::TypeOf> types;
};

DetailTypeList& detail_type_list() {
  static auto& list = *new DetailTypeList();
  return list;
}

}  // namespace

bool add_detail_type(ErrorDetail::TypeOf type) {
  DetailTypeList& list = detail_type_list();
  const std::lock_guard lock(list.mutex);
  list.types.push_back(type);
  return true;
}

std::vector<ErrorDetail::TypeOf> detail_types() {
  DetailTypeList& list = detail_type_list();
  const std::lock_guard lock(list.mutex);
  return {list.types.rbegin(), list.types.rend()};
}

std::shared_ptr<const void> find_detail(std::span<const ErrorDetail> details,
                                        ErrorDetail::TypeOf type) {
  for (const ErrorDetail& each : details) {
    if (each.type != nullptr && each.type() == type()) return each.value;
    if (each.decode == nullptr) continue;
    if (auto value = each.decode(each, type())) return value;
  }
  return nullptr;
}

}  // namespace byname::detail
