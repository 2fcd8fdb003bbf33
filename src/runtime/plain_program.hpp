// Under `flopwatch run`, a plain program is one that has not used MPI, PETSc, flopwatch or another
// interface that records. It may be a computation, or only a script or one of a script's tools, and
// that shows only in what it goes on to do. So it gets a provisional log, which a real one
// replaces, and which is reported only if the program turns out to have done the work.
#pragma once

#include <filesystem>

namespace flopwatch::impl::plain_program {

// Whether this process is to have such a log. Shells, launchers and system tools are not.
bool may_be_a_computation();
void note_start(bool has_mpi);
// Another `flopwatch run` below this process has the profile. Safe in a signal handler.
void note_inner_run();
bool has_started();
// Whether `run` was given it, and not a script that has started it.
bool is_direct();
// One of several ranks does not. Its log is only for the samples of its start-up.
bool may_report();

// Whether it is to write nothing, since it did too little or the profile is another's to write. It
// allocates nothing.
bool gives_way(bool has_finished);
// For one that does not give way, before it writes.
void take_name();

// If the profile there is a plain program's, this moves it to a numbered name.
void make_way_for_profile(const std::filesystem::path& file);

}  // namespace flopwatch::impl::plain_program
