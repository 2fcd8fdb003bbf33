// What the system says about this host and its processes.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace flopwatch::impl {

// Both are empty if it cannot be read.
std::string text_of_file(const std::string& path);
inline std::string file_in_proc(const std::string& name) { return text_of_file("/proc/" + name); }
// What follows "LABEL:" on its line, as in /proc/self/status. Empty if there is none.
std::string entry_in(std::string_view text, std::string_view label);

// 0 if unknown.
pid_t parent_of(pid_t process);

// Equal for two processes only if a process number means the same to both: on one host, since one
// boot, in one container. Empty if unknown.
std::string process_space();

// False if that cannot be told.
bool has_ended(pid_t process);

// Whether the process's main thread has ended, and there are so many threads, counting that one.
bool is_a_zombie_with(pid_t process, int threads);

// Unknown if there is no such clock.
double seconds_on(clockid_t clock);

// On a core. `who` is as for getrusage.
double cpu_seconds(int who);

// For the time that a thread of this process has had a core, as the kernel's MAKE_THREAD_CPUCLOCK.
inline clockid_t cpu_clock_of(pid_t thread) {
  return static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3 | 6U);
}

double seconds_since_1970();

}  // namespace flopwatch::impl
