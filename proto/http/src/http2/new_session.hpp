#pragma once

#include <nghttp2/nghttp2.h>

namespace byname::detail {

/// A session with byname's options and memory. `make` is `nghttp2_session_client_new3` or
/// `nghttp2_session_server_new3`. Throws `std::bad_alloc`.
nghttp2_session* new_nghttp2_session(decltype(&nghttp2_session_client_new3) make,
                                     const nghttp2_session_callbacks* callbacks, void* user);

}  // namespace byname::detail
