#pragma once

// Methods that return boost::asio::awaitable, and their streams: Sink and Source.

#include <byname/byname.hpp>
#include <byname/reflection/async.hpp>
