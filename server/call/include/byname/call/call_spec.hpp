#pragma once

#include <byname/call/origin.hpp>
#include <byname/codec/codec.hpp>
#include <byname/net/timer.hpp>

namespace byname::detail {

struct PipeTerms;

/// The streams that a transport can carry.
enum class Carries : std::uint8_t { no_streams, reply_streams, all_streams };

/// What a transport asks for when it opens a call.
struct CallSpec {
  /// A name, an id or both.
  std::string_view name;
  std::uint64_t id = 0;
  Format format = Format::protobuf;
  Carries carries = Carries::all_streams;
  std::shared_ptr<Origin> origin;
  std::optional<Clock::time_point> deadline;
  /// Set by a paced pipe. The call may take what is in it.
  PipeTerms* pipe = nullptr;
};

}  // namespace byname::detail
