#include <gtest/gtest.h>

#include <random>

#include "support/ring_trial.hpp"

namespace ring_trial {
namespace {

TEST(Ring, KeepsEveryByteInOrderAndStaysInBoundsWhateverIsScribbledOnIt) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::string script(600, '\0');
    for (char& byte : script) byte = static_cast<char>(random());
    EXPECT_EQ(run_ring_trial(script), "") << seed;
  }
}

}  // namespace
}  // namespace ring_trial
