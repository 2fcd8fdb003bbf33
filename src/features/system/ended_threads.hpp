// The kernel forgets a thread's figures when it ends, and most programs join theirs before the
// report.
#pragma once

namespace flopwatch::impl::kernel {

// Has each thread that is started from now on note its figures as it ends.
void watch_ending_threads();

// Summed over the threads that ran for at least 10 ms.
double seconds_without_core_of_ended_threads();

}  // namespace flopwatch::impl::kernel
