#pragma once

#include <nghttp2/nghttp2.h>

namespace byname::detail {

/// nghttp2's allocator. It makes several small objects for each request, in bursts that overflow
/// malloc's per-thread cache; those come from the pools.
nghttp2_mem* pooled_nghttp2_memory();

}  // namespace byname::detail
