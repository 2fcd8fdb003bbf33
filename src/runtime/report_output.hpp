// Getting reports to where they are wanted. In these calls, `suffix` is added to each file's name.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "runtime/views.hpp"

namespace flopwatch::impl {

using Paths = std::vector<std::filesystem::path>;

// Devices such as /dev/null are shared by all ranks, and have no place for files beside them.
bool is_a_device(const std::filesystem::path& file);

// At the start: finds the files that cannot be written, and sets an earlier run's aside.
void check_views(Views& views, std::string_view suffix, Problems& problems);
// For a mixed job, whose rank 0 may lack flopwatch.
void set_reports_of_whole_jobs_aside(const Views& views);

// A report that cannot be written is not lost. After a warning, a saved profile goes to another
// folder, and any other report to a standard stream.
Status write_report(const View& view, std::string_view report, std::string_view suffix);
// Adds the files of saved profiles to `saved`.
Status write_views(const Views& views, const Profile& profile, std::string_view suffix,
                   Paths& saved);

}  // namespace flopwatch::impl
