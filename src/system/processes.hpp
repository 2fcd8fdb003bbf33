// What the system says about this host and its processes.
#pragma once

#include <sys/types.h>

#include <string>

namespace flopwatch::impl {

// Empty if it cannot be read.
std::string file_in_proc(const std::string& name);

// 0 if unknown.
pid_t parent_of(pid_t process);

// Equal for two processes only if a process number means the same to both: on one host, since one
// boot, in one container. Empty if unknown.
std::string process_space();

// False if that cannot be told.
bool has_ended(pid_t process);

// Whether the process's main thread has ended, and there are so many threads, counting that one.
bool is_a_zombie_with(pid_t process, int threads);

// On a core. `who` is as for getrusage.
double cpu_seconds(int who);

double seconds_since_1970();

}  // namespace flopwatch::impl
