#pragma once

namespace flopwatch::impl {

// A program with MPI may fail before MPI_Init, and so before it has a log. This sets aside the
// earlier reports that FLOPWATCH_OPTIONS names, and brings them back if the program ends well
// without a log, as after --help.
void prepare_for_failure_before_start();

}  // namespace flopwatch::impl
