#include <boost/align/align_up.hpp>
#include <byname/dispatch/detail/layout.hpp>
#include <byname/memory/pool.hpp>
#include <byname/reflection/type_of.hpp>
#include <cstring>
#include <map>
#include <mutex>

namespace byname::detail {
namespace {

struct Layouts {
  std::mutex mutex;
  std::map<std::vector<const TypeData*>, Layout> by_signature;
};

Layouts& layouts() {
  static auto& all = *new Layouts();
  return all;
}

std::size_t add_slot(Layout& layout, Type type) {
  const std::size_t offset = boost::alignment::align_up(layout.size, type.alignment());
  layout.size = offset + type.size();
  layout.alignment = std::max(layout.alignment, type.alignment());
  if (!type.data().starts_zeroed) layout.managed.push_back({type, offset});
  return offset;
}

}  // namespace

const Layout& Layout::of(const Method& method) {
  std::vector<const TypeData*> slots;
  for (const Parameter& parameter : method.parameters) {
    const Type type = travels(parameter.use) ? parameter.field.type : type_of<std::uintptr_t>();
    slots.push_back(&type.data());
  }
  slots.push_back(&method.result.data());

  const std::lock_guard lock(layouts().mutex);
  const auto [entry, is_new] = layouts().by_signature.try_emplace(slots);
  Layout& layout = entry->second;
  if (is_new) {
    slots.pop_back();
    for (const TypeData* slot : slots) layout.offsets.push_back(add_slot(layout, Type(slot)));
    layout.result_offset = add_slot(layout, method.result);
  }
  return layout;
}

std::size_t Layout::count() {
  const std::lock_guard lock(layouts().mutex);
  return layouts().by_signature.size();
}

Frame::Frame(const Layout& layout)
    : layout_(layout),
      block_(BlockPool::lease(
          layout.size + (layout.alignment > BlockPool::alignment ? layout.alignment : 0),
          Purpose::frame)),
      base_(static_cast<std::byte*>(boost::alignment::align_up(block_, layout.alignment))) {
  std::memset(base_, 0, layout.size);
  std::size_t built = 0;
  try {
    for (const Layout::Slot& slot : layout.managed) {
      slot.type.construct(base_ + slot.offset);
      ++built;
    }
  } catch (...) {
    release(built);
    throw;
  }
}

void Frame::release(std::size_t built) noexcept {
  while (built-- > 0) layout_.managed[built].type.destroy(base_ + layout_.managed[built].offset);
  BlockPool::release(block_);
}

}  // namespace byname::detail
