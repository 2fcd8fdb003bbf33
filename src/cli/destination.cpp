#include "cli/destination.hpp"

#include <array>
#include <ctime>
#include <stdexcept>

#include "profile/formatted.hpp"
#include "profile/printable.hpp"
#include "reports/formats.hpp"
#include "reports/layout.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/job_name.hpp"
#include "system/rank_files.hpp"
#include "system/spool.hpp"

namespace flopwatch::impl::cli {
namespace {

namespace fs = std::filesystem;

fs::path default_file() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 64> name{};
  std::strftime(name.data(), name.size(), default_profile_name, localtime_r(&now, &local));
  fs::path file = name.data();
  for (int number = 2; file_version(file.c_str()) != 0; ++number)
    file = numbered(name.data(), number);
  return file;
}

// The folder that the job was started in may have been deleted.
fs::path anchored(const fs::path& file) {
  if (fs::path absolute = absolute_path(file); absolute.is_absolute()) return absolute;
  for (const fs::path& folder : spare_folders()) {
    if (!check_writable(folder / file.filename())) return folder / file.filename();
  }
  return "/dev/stderr";
}

// Three of these fit in a file's name, which they can neither hide nor lead out of its folder.
std::string as_part_of_name(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string part = replaced(text.substr(0, longest), {{'/', "_"}, {' ', "_"}, {'\n', "_"}});
  if (part.starts_with('.')) part.front() = '_';
  return part;
}

struct Expansion {
  std::string path;
  bool varies = false;
};

// Any other percent sign stands for itself.
Expansion expand(std::string_view pattern, const std::string& program) {
  Expansion result;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const std::string_view field = pattern.substr(i, 2);
    if (field == "%j" || field == "%u" || field == "%p") {
      const std::string job{scheduler_job().empty() ? "nojob" : scheduler_job()};
      result.path += as_part_of_name(field == "%j"   ? job
                                     : field == "%u" ? user_name()
                                                     : fs::path{program}.filename().native());
      result.varies = true;
      ++i;
    } else {
      result.path += pattern[i];
      if (field == "%%") ++i;
    }
  }
  return result;
}

// If the file server does not answer, the name has to tell. One that ends in .json is a file's.
bool names_a_folder(const fs::path& path) {
  const auto look = [path] {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
  };
  if (!path.has_filename()) return true;
  return path.extension() != ".json" && within(spool::time_to_write, look).value_or(true);
}

// The ranks of a launch come to the same name, in case each has to save its own file.
std::string name_in_spool(const std::string& program) {
  const std::string job = place_from_launcher() ? job_name_from_launcher() : fresh_job_name();
  return expand(scheduler_job().empty() ? "%p-%u" : "%p-%u-%j", program).path +
         job.substr(job.rfind('-')) + ".json";
}

}  // namespace

Destination destination_of(const std::string& output, const std::string& program, bool may_refuse) {
  if (output.empty()) return {anchored(default_file())};
  if (output == "-") return {"/dev/stdout"};
  const auto [path, varies] = expand(output, program);
  const bool is_folder = names_a_folder(path);
  if (const auto format = format_name_of_file(output);
      !is_folder && !format.empty() && format != "json")
    throw std::invalid_argument{
        formatted("-o saves the profile as JSON, not as {}; use -log_view, or convert it with "
                  "'flopwatch view'",
                  fs::path{path}.extension().native())};

  const fs::path wanted = is_folder ? fs::path{path} / name_in_spool(program) : fs::path{path};
  const fs::path file = anchored(wanted);
  const auto make_folder = [folder = file.parent_path()] {
    std::error_code ignored;
    fs::create_directories(folder, ignored);
  };
  if (is_folder || varies) {
    // The server may be back by the end of the job.
    if (!is_work_overdue()) ends_within(spool::time_to_answer, make_folder);
    return {.file = file, .is_in_spool = true, .has_shared_name = !is_folder};
  }
  make_folder();
  if (const auto error = may_refuse ? check_writable(file) : std::error_code{})
    throw std::runtime_error{"cannot write the profile to " + quote(file.native()) + ": " +
                             error.message()};
  // In a spare folder, a file of that name is not the one that the user meant.
  return {.file = file, .replaces = absolute_path(wanted) == file};
}

}  // namespace flopwatch::impl::cli
