#pragma once

#include <cstddef>

// One C++ object has one turn, under any name or reference, in any registry. So do objects that
// overlap, as a base and its derived class do.

namespace byname::detail {

class TurnQueue;

/// The turn of the claimed objects that these bytes overlap; or else `chosen`, or a new one. It
/// lasts until the claim is forgotten. Throws `std::invalid_argument` if they overlap two turns, or
/// if they have another than `chosen` and the caller `insists`.
TurnQueue& claim_turn(const void* address, std::size_t size, TurnQueue* chosen, bool insists);
/// Ends one claim. `address` is any of its bytes.
void forget_turn(const void* address);

}  // namespace byname::detail
