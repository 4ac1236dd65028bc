#pragma once

#include <byname/call/budget/reply_size.hpp>
#include <byname/call/method_speed.hpp>
#include <byname/call/stats.hpp>
#include <byname/codec/codec.hpp>
#include <byname/dispatch/detail/binding.hpp>
#include <byname/server/hooks.hpp>

namespace byname::detail {

class Gate;

/// A lane's kept handle: a method with its codecs and counters.
class Route {
 public:
  struct Codecs {
    Format format{};
    std::unique_ptr<const Codec> request;
    std::unique_ptr<const Codec> reply;
  };

  Route(std::shared_ptr<const Binding> resolved, std::shared_ptr<MethodStats> counters,
        bool open_to_all)
      : binding(std::move(resolved)),
        stats(std::move(counters)),
        needs_no_identity(open_to_all),
        borrows_request(binding->signature.request.borrows()),
        involves_objects(binding->objects.any()),
        takes_context(binding->method.find(Use::context) != nullptr),
        has_destructors(std::ranges::any_of(binding->layout.managed, runs_own_destructor,
                                            &Layout::Slot::type)) {}

  /// Made on first use, by the lane.
  const Codecs& codecs(Format format) {
    Codecs& pair = codecs_[static_cast<std::size_t>(format)];
    if (pair.reply == nullptr) [[unlikely]] {
      pair.format = format;
      pair.request = make_codec(format, binding->signature.request);
      pair.reply = make_codec(format, binding->signature.reply);
    }
    return pair;
  }

  const std::shared_ptr<const Binding> binding;
  const std::shared_ptr<MethodStats> stats;
  const bool needs_no_identity;
  const bool borrows_request;
  const bool involves_objects;
  const bool takes_context;
  /// Whether destroying its frame may run the program's code.
  const bool has_destructors;
  /// Calls opened so far, which decides those that are timed.
  std::uint32_t opened = 0;
  bool built_in = false;
  /// None for a built-in method.
  std::span<const Interceptor> interceptors;
  ReplySize reply_size;
  /// Of all of a stream's items, where they leave as one reply.
  ReplySize gathered_size;
  /// Set if its calls each hold a worker, side by side.
  Gate* gate = nullptr;
  MethodSpeed speed;

 private:
  static bool runs_own_destructor(Type type) {
    if (!type || type.data().trivial) return false;
    return type.kind() == Kind::structure || type.kind() == Kind::converted ||
           runs_own_destructor(type.element()) || runs_own_destructor(type.key()) ||
           std::ranges::any_of(type.fields(), runs_own_destructor, &Field::type);
  }

  std::array<Codecs, format_count> codecs_;
};

}  // namespace byname::detail
