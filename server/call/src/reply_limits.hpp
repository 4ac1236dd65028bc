#pragma once

#include <byname/http/metadata.hpp>

// gRPC's clients refuse over 8 KiB of metadata. That bounds a failure on every protocol, so that a
// call means the same on each.

namespace byname::detail {

/// Throws `Error` if gRPC could not carry it, or if it would leave no room for a status.
void add_reply_metadata(HeaderBlock& metadata, std::string_view key, std::string_view value);

/// With its details encoded. The text ends with a note on any that cannot be, however long it is.
Status with_sendable_details(const Status& status);

/// With text in UTF-8 and encoded details, cut so that they fit beside the trailers.
Status presentable(const Status& status, const HeaderBlock& trailers = {});

}  // namespace byname::detail
