#pragma once

#include "protobuf/plan.hpp"

// A step handles the usual case of one scalar or text field and jumps to the next slot's step, so
// a run of such fields costs no loop, no switch and no stack frame. Whatever a step does not expect
// (another tag, a bad value, long text, no room) ends the run there, and the decoder or the
// encoder deals with that record.

namespace byname::pb {

/// Chooses `slot.read` and `slot.write`.
void set_steps(Slot& slot);

}  // namespace byname::pb
