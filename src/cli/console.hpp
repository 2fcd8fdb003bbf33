// The command's inputs, outputs and messages.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "readers/path.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl::cli {

enum ExitStatus : int { done = 0, gate_failed = 1, bad_input = 2 };

// What all commands are told.
struct CommonOptions {
  std::string output;  // empty or "-" for standard output
  ReadOptions reading;
};

// These throw std::runtime_error, with a message that names the file.
Profile load(const std::vector<std::string>& paths, const CommonOptions& common);  // of one run
std::vector<Profile> load_all(const std::vector<std::string>& paths, const CommonOptions& common);
std::vector<RankState> load_states(const std::string& folder, std::size_t job);
void deliver(std::string_view report, const CommonOptions& common);

// For reports that have no place to say it. `load_all` does this by itself.
void warn_if_unfinished(const std::string& path, const Profile& profile);

// Of where the report will go.
Style style_of_output(const CommonOptions& common);

}  // namespace flopwatch::impl::cli
