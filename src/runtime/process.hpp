// The part of a profile that says who ran what.
#pragma once

#include "profile/profile.hpp"
#include "runtime/options.hpp"
#include "system/environment.hpp"

namespace flopwatch::impl {

// Without the program's name.
Words process_arguments();

bool on_main_thread();
bool has_several_copies_of_flopwatch();

// Fills in the program, machine, user, date and version.
void describe_process(Run& run);

}  // namespace flopwatch::impl
