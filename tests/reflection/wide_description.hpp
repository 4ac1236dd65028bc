#pragma once

#include <byname/reflection.hpp>

#include "wide_struct.hpp"

template <>
struct byname::Describe<Wide> {
  static void describe(Struct<Wide>& type) {
#define WIDE_DESCRIBE(z, n, unused)        \
  type.field("text_" #n, &Wide::text_##n); \
  type.field("null_" #n, &Wide::null_##n); \
  type.field("held_" #n, &Wide::held_##n);
    WIDE_REPEAT(WIDE_DESCRIBE)
  }
};
