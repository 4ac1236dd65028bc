#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace byname::detail {

class CallbackWait;
class LentCallback;
struct PipeObjects;

/// What a paced pipe adds to one of its calls.
struct PipeTerms {
  const std::shared_ptr<PipeObjects>* objects = nullptr;
  std::string_view result_reference;
  std::vector<std::shared_ptr<const LentCallback>> callbacks;
  /// Set if a callback is making the call.
  std::shared_ptr<CallbackWait> within;
  /// Of a stream's item, with its prefix and the headers.
  std::size_t most_item_bytes = SIZE_MAX;
};

}  // namespace byname::detail
