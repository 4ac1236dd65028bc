#pragma once

namespace byname::detail {

/// Remembers which copy of byname made an object. A program and a plug-in that each link the static
/// libraries have a copy each, with its own types, threads and counts of calls.
class CopyMark {
 public:
  CopyMark();
  /// Throws `Error` unless the caller is in that same copy.
  void check() const;

 private:
  const void* copy_;
};

}  // namespace byname::detail
