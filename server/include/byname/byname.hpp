#pragma once

// All that a program needs to serve its objects: link byname::server. Coroutine methods also need
// <byname/async.hpp>.

#include <boost/describe.hpp>
#include <byname/dispatch.hpp>
#include <byname/server/server.hpp>
