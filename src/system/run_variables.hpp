// What `flopwatch run` tells the processes that it starts, through their environment.
#pragma once

#include <string_view>

namespace flopwatch::impl::run_variable {

// The process that `run` turned into.
inline constexpr const char* leader = "FLOPWATCH_RUN_LEADER";
// The process that reports: `no_owner` until it writes its number there, in place.
inline constexpr const char* owner = "FLOPWATCH_RUN_OWNER";
inline constexpr std::string_view no_owner = "0000000000";
// Where the profile goes, as an absolute path, and the file_version of what was there at the start.
inline constexpr const char* file = "FLOPWATCH_RUN_FILE";
inline constexpr const char* old_version = "FLOPWATCH_RUN_OLD_VERSION";
// When `run` started, in nanoseconds since 1970. Empty without -o, since no file is then to be
// replaced.
inline constexpr const char* start = "FLOPWATCH_RUN_START";
// Which file its standard error was, as from `name_of_standard_error`.
inline constexpr const char* standard_error = "FLOPWATCH_RUN_STDERR";
// The value of --mpi.
inline constexpr const char* mpi = "FLOPWATCH_RUN_MPI";
// "1" with --quiet, and with --passive.
inline constexpr const char* quiet = "FLOPWATCH_RUN_QUIET";
inline constexpr const char* passive = "FLOPWATCH_RUN_PASSIVE";
// "1" if -o is a folder or a pattern, so that other jobs and users may write beside the profile.
inline constexpr const char* spool = "FLOPWATCH_RUN_SPOOL";
// "1" if it is a pattern, so that other jobs may have the same name too.
inline constexpr const char* shared_name = "FLOPWATCH_RUN_SHARED_NAME";
// "1" with --task-prolog.
inline constexpr const char* prolog = "FLOPWATCH_RUN_PROLOG";
// "1" if `run` was not itself started as a rank, so that a launcher may be among the processes.
inline constexpr const char* outside = "FLOPWATCH_RUN_OUTSIDE";

}  // namespace flopwatch::impl::run_variable
