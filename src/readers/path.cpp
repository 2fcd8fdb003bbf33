#include "readers/path.hpp"

#include <filesystem>

#include "profile/printable.hpp"
#include "readers/live_folder.hpp"
#include "readers/read.hpp"

namespace flopwatch::impl {

Profile read_path(const std::string& path, const ReadOptions& options, const Progress& progress) {
  if (std::error_code none; std::filesystem::is_directory(path, none))
    return read_live_folder(path, options, progress);
  Profile profile = read_profile(open_source(path, progress), options);
  for (RankState& state : profile.states) look_at_now(state);
  return profile;
}

std::string shown_path(const std::string& path) {
  return path == "-" ? "standard input" : printable(path);
}

std::string located(const std::string& path, const ReadError& error) {
  return shown_path(path) + (error.line > 0 ? ':' + std::to_string(error.line) : "") + ": " +
         error.what();
}

}  // namespace flopwatch::impl
