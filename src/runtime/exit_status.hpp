// The process's exit status, which mostly comes after its profile has been saved.
#pragma once

#include <optional>
#include <string>

#include "runtime/report_output.hpp"

namespace flopwatch::impl::exit_status {

// Makes `exit` tell the status.
void watch();
std::optional<int> known();

// The job's saved profiles are to get the status. A rank other than the one that wrote them fills
// it in only if it fails.
void add_to(const Paths& paths, const std::string& job, bool wrote_them);

bool is_awaited();

// Safe in a signal handler.
void note(int status) noexcept;

// Replaces those of the files that were added and are still this job's, and keeps any failure that
// they tell of. Returns whether there was one.
bool replace_profiles(const Paths& paths, const TextSource& text);

}  // namespace flopwatch::impl::exit_status
