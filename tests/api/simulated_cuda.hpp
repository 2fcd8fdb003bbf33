// The controls of a stand-in for CUDA's driver, whose kernels take as long as they are told to and
// finish only when told to.
#pragma once

namespace simulated {

// As the runtime library does, it registers an exit handler that takes the driver down.
void start();
void use_device(int device);
void* new_stream(int device = 0);

void launch(void* stream, double milliseconds);
void finish(void* stream);
// Everything finishes once events have been asked about this often.
void finish_after_queries(int queries);

void set_capturing(void* stream, bool capturing);
void fail_with(int error);
void reset_device(int device);

int events_created();
// Calls that would ruin a capture, use a freed event, or leave the thread's state changed.
int violations();

}  // namespace simulated
