// When sampling could harm the program, and so stays off.
#pragma once

#include <csignal>
#include <string>
#include <string_view>

namespace flopwatch::impl::sampling {

// These complete "Call stacks were not sampled, since".
namespace reason {
inline constexpr std::string_view signal_is_taken =
    "the program uses the signal SIGURG, or has a very small stack for signals";
inline constexpr std::string_view cuda =
    "the program has loaded CUDA, which is known to fail under some profilers' signals; "
    "-log_sample turns sampling on all the same";
}  // namespace reason

// Whether a CPU timer's signal waits until a system call has returned. `release` is as from uname.
bool has_safe_timers(std::string_view release);

// Whether the sampler's handler could overflow this stack for signals.
bool is_too_small_for_handler(const stack_t& stack);

// Such a reason that lies in the machine or the calling thread; or empty.
std::string obstacle_to_sampling();

}  // namespace flopwatch::impl::sampling
