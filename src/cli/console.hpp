// The command's inputs, outputs and messages.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "readers/path.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl::cli {

enum ExitStatus : int { done = 0, gate_failed = 1, bad_input = 2, inconclusive = 3 };

// What all commands are told.
struct CommonOptions {
  std::string output;  // empty or "-" for standard output
  ReadOptions reading;
};

// These throw std::runtime_error, with a message that names the file.
Profile load(const std::vector<std::string>& paths, const CommonOptions& common);  // of one run
std::vector<Profile> load_all(const std::vector<std::string>& paths, const CommonOptions& common);
// Without source lines, and without a search of a file's folder for what its ranks have left.
Profile load_one_of_many(const std::string& path, const CommonOptions& common);
Profile load_ranks(const std::string& name, const FilesByRank& files, const CommonOptions& common);
std::vector<RankState> load_states(const std::string& folder, std::size_t job);
void deliver(std::string_view report, const CommonOptions& common);

// For reports that have no place to say it. `load_all` does this by itself.
void warn_if_unfinished(const std::string& path, const Profile& profile);

// A sentence on those that waited for a core, if any did.
void add_warning_of_disturbance(std::vector<std::string>& warnings,
                                const std::vector<Profile>& runs,
                                const std::vector<std::string>& paths);

// Of where the report will go.
Style style_of_output(const CommonOptions& common);

}  // namespace flopwatch::impl::cli
