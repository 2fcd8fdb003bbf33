// Which reports are wanted, and getting them there.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"
#include "record/ids.hpp"
#include "reports/formats.hpp"
#include "runtime/options.hpp"
#include "system/files.hpp"

namespace flopwatch::impl {

struct View {
  const Format* format = &formats().front();
  std::filesystem::path file;  // absolute, so that the program may change folder; or empty
  WriteMode mode = WriteMode::replace;
  int stream = STDOUT_FILENO;         // where it goes if there is no file
  flopwatch_writer writer = nullptr;  // takes the place of both
  void* writer_context = nullptr;
  // In "app -log_view mesh.dat", the word may be meant for the program.
  bool may_be_the_programs = false;
  bool found_unwritable = false;  // the user has been told to expect it on standard output
  // With this, only that file_version is replaced. Beside any other, the report gets a numbered
  // name. The user is told where it went.
  std::optional<std::uint64_t> replaceable;
};
using Views = std::vector<View>;

// Reads a value of -log_view: specs of the form [ascii][:[file][:[format][:mode]]] or just a file's
// name, separated by commas. A bad spec is a problem, and gives text on standard output.
Views parse_views(const Option& option, Problems& problems);

// The text goes to this file, or to a standard stream if that is its name.
View view_of_file(const std::string& file);

// In these calls, `suffix` is added to the name of each file.
void check_views(Views& views, std::string_view suffix, Problems& problems);
// A report that cannot be written is not lost: it goes to a standard stream, after a warning.
Status write_report(const View& view, std::string_view report, std::string_view suffix);
Status write_views(const Views& views, const Profile& profile, std::string_view suffix);

}  // namespace flopwatch::impl
