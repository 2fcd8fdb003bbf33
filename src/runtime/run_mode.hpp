// What changes in a process that `flopwatch run` has started, directly or not.
//
// Launchers, scripts and helpers all inherit the run's environment. The first process on the way
// down that records owns the run and reports. Its descendants are helpers, and stay silent.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "runtime/session.hpp"

namespace flopwatch::impl::run_mode {

// Of the options that it implies.
inline constexpr const char* source = "flopwatch run";

bool is_on();
// Whether the option has its value `under_run`, unless it is given.
bool implies(const OptionSpec& spec);

// Whether this process owns the run, which it now does unless an ancestor did.
bool claim();
bool is_free_to_claim();
// A child that a fork made of the owner before MPI started may turn out to be the rank.
void note_fork_in_child();
void inherit();

// Where the profile goes, once `prepare` has chosen that. Otherwise empty, as for a device.
std::string_view file();
// Whether it is there, and was written before a run that was told to replace such files.
bool is_older_than_the_run(const std::filesystem::path& file);

// Readies a new log for the run, if there is one, and returns the options that it is to follow in
// place of those `given` in FLOPWATCH_OPTIONS.
std::vector<Option> prepare(Session& session, std::vector<Option> given, const Membership& member,
                            Problems& problems);
// The same for a provisional log, which claims nothing.
std::vector<Option> prepare_for_plain_program(Session& session, const Membership& member);

}  // namespace flopwatch::impl::run_mode
