#pragma once

#include <byname/call/objects/callback_line.hpp>
#include <byname/call/objects/object_table.hpp>
#include <byname/dispatch/detail/binding.hpp>

namespace byname::detail {

class Call;

/// What a method's `std::function` calls. Objects among its arguments are sent as results of the
/// call that gave it, though it keeps none of that call's objects alive.
class PipeFunction final : public RemoteFunction {
 public:
  PipeFunction(const Call& call, std::shared_ptr<const LentCallback> lent,
               std::shared_ptr<PipeObjects> pipe, const CallbackType& type);

  /// Before the method runs, if it is called on a reference.
  void set_receiver(ReferenceId id) { receiver_ = id; }
  void call(const void* arguments, void* result) override;

 private:
  struct Codecs;
  class Sender;

  static const Codecs& codecs_for(const CallbackType& type, Format format);

  const std::shared_ptr<const LentCallback> lent_;
  const Format format_;
  const Codecs& codecs_;
  const std::size_t max_value_bytes_;
  const std::shared_ptr<ObjectTable> table_;
  const std::shared_ptr<PipeObjects> pipe_;
  /// These are set only if objects can be among its arguments.
  std::shared_ptr<const Binding> binding_;
  std::optional<Caller> caller_;
  std::string peer_;
  std::optional<ReferenceId> receiver_;
};

}  // namespace byname::detail
