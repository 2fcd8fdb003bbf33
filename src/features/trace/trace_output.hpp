// Where a trace's lines go. Each is written whole, by one system call, so that it survives a crash
// and does not mix with those of other threads and ranks. After a failure there is one warning, and
// no more is written.
#pragma once

#include <string>

#include "features/trace/trace.hpp"
#include "runtime/options.hpp"

namespace flopwatch::impl {

// To "file" + `suffix`, or to a standard stream if `file` is empty or names one.
// A file that cannot be opened is a problem, and gives standard output.
Trace::Write trace_to_file(const std::string& file, const std::string& suffix, Problems& problems);

// To a copy of the descriptor. Empty if it is not open.
Trace::Write trace_to_descriptor(int descriptor);

}  // namespace flopwatch::impl
