#pragma once

#include "net/asio.hpp"

namespace byname::detail {

/// The Asio objects that drive one lane. The context runs until it is stopped, work or no work.
struct Reactor {
  boost::asio::io_context context{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work{
      context.get_executor()};
  /// For `LaneDriver::wake_at`.
  boost::asio::steady_timer timer{context};
};

}  // namespace byname::detail
