#pragma once

#include <byname/client/detail/pending_call.hpp>

namespace byname::detail::remote {

/// The part of a stream that does not depend on its items' types. Destroying it cancels the call.
class ItemStream {
 public:
  virtual ~ItemStream() = default;
  virtual bool read(void* item) = 0;
  virtual bool write(const Argument& item) = 0;
  virtual void close() = 0;
  virtual void cancel() = 0;
  virtual const Metadata& metadata() const = 0;
};

}  // namespace byname::detail::remote
