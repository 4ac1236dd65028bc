#pragma once

// Asio 1.81 uses std::exchange without including it.
#include <utility>
// Keep this order.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
