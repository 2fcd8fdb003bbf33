// Which reports are wanted.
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
  std::optional<std::string> checked_suffix;
  std::uint64_t version_at_start = 0;  // of the file
  // With this, only that file_version is replaced. Beside any other, the report gets a numbered
  // name.
  std::optional<std::uint64_t> replaceable;
  bool is_of_run = false;  // the profile of `flopwatch run`, of which the user is told

  // Whether it is a profile that `flopwatch view` can show in full.
  bool is_saved_profile() const {
    return format->name == "json" && !file.empty() && mode == WriteMode::replace &&
           writer == nullptr;
  }
};
using Views = std::vector<View>;

// Reads a value of -log_view: specs of the form [ascii][:[file][:[format][:mode]]] or just a file's
// name, separated by commas. A bad spec is a problem, and gives text on standard output.
Views parse_views(const Option& option, Problems& problems);

// The text goes to this file, or to a standard stream if that is its name.
View view_of_file(const std::string& file);

}  // namespace flopwatch::impl
