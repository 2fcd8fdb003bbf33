// A run that is killed outright writes nothing, and an earlier run's report would pass for its own.
// So that report is set aside at the start, under a longer name, until a new one replaces it.
#pragma once

#include <filesystem>
#include <string_view>

namespace flopwatch::impl {

inline constexpr std::string_view earlier_ending = ".earlier";

// Whether it is a regular file with something in it other than a report.
bool holds_something_else(const std::filesystem::path& file);

// What cannot be moved stays, as does a file that holds something else.
void set_earlier_report_aside(const std::filesystem::path& report);

// Both also cover the files that stand in for a report: its snapshots, and rank 0's own report.
void set_earlier_run_aside(const std::filesystem::path& report);
// The new report gets the earlier one's permissions.
void discard_earlier_run(const std::filesystem::path& report);
// For a program that turns out not to be a run, as with --help.
void bring_earlier_run_back(const std::filesystem::path& report);

}  // namespace flopwatch::impl
