#pragma once

// The registry and in-process calls, with no server: link byname::dispatch.

#include <byname/dispatch/registry.hpp>
#include <byname/reflection.hpp>
