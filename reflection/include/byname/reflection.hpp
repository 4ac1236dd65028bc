#pragma once

// Types, values and classes, with no registry or server: link byname::reflection.

#include <byname/reflection/object.hpp>
#include <byname/reflection/runtime_types.hpp>
#include <byname/reflection/value.hpp>
