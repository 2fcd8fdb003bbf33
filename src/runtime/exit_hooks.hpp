// The final report is written after the program's static objects and exit handlers have gone. What
// depends on those is done earlier: before the ones that exist when these are called.
#pragma once

namespace flopwatch::impl {

// Destroys the handlers that run the user's code, or another profiler's.
void end_callbacks_at_exit();

// Reads the pending GPU spans, which CUDA's own exit handler would take with it.
void wait_for_gpu_at_exit();

}  // namespace flopwatch::impl
