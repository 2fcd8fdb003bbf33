// What the system says about this process.
#pragma once

#include <sys/types.h>

#include <string>

#include "profile/profile.hpp"
#include "runtime/options.hpp"
#include "system/environment.hpp"

namespace flopwatch::impl {

// Empty if it cannot be read.
std::string file_in_proc(const std::string& name);
// 0 if unknown.
pid_t parent_of(pid_t process);

// Without the program's name.
Words process_arguments();

bool on_main_thread();

// Fills in the program, machine, user, date and version.
void describe_process(Run& run);

}  // namespace flopwatch::impl
