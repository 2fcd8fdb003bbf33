#include "system/spool.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "system/environment.hpp"
#include "system/rank_files.hpp"
#include "system/run_variables.hpp"

namespace flopwatch::impl::spool {
namespace {

struct ProfileName {
  std::string folder;  // with its last slash
  std::string stem;
};

// Never destroyed, since a signal handler may be reading it.
constinit const ProfileName* profile_name = nullptr;

struct SilentServer final : std::error_category {
  const char* name() const noexcept override { return "spool"; }
  std::string message(int /*code*/) const override { return "its file server does not answer"; }
};

}  // namespace

void adopt() {
  if (!is_set(run_variable::spool)) return;
  const std::filesystem::path file{environment_variable(run_variable::file)};
  static auto* const name = new ProfileName;
  *name = {std::filesystem::path{file}.remove_filename(), file.stem()};
  profile_name = name;
}

bool is_private(const std::filesystem::path& path) {
  return profile_name != nullptr && (path.filename().native().starts_with(profile_name->stem) ||
                                     path.extension() == snapshot_folder_ending ||
                                     path.parent_path().extension() == snapshot_folder_ending);
}

mode_t mode_for(const std::filesystem::path& path, mode_t usual) {
  return is_private(path) ? usual & 0700 : usual;
}

bool is_another_users(const std::filesystem::path& path) {
  struct stat status {};
  if (!is_private(path) || lstat(path.c_str(), &status) != 0 || status.st_uid == geteuid())
    return false;
  return stat(path.parent_path().c_str(), &status) == 0 &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) != 0;
}

std::error_code no_answer() {
  static const auto* const category = new SilentServer;
  return {1, *category};
}

bool holds(std::string_view path) noexcept {
  if (profile_name == nullptr || !path.starts_with(profile_name->folder)) return false;
  path.remove_prefix(profile_name->folder.size());
  const std::string& stem = profile_name->stem;
  return path.starts_with(stem) || (path.starts_with('.') && path.substr(1).starts_with(stem));
}

}  // namespace flopwatch::impl::spool
