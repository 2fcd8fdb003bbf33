// Where `flopwatch run` has the profile saved.
#pragma once

#include <filesystem>
#include <string>

namespace flopwatch::impl::cli {

struct Destination {
  std::filesystem::path file;  // absolute
  bool replaces = false;       // a file from before the run
  bool is_in_spool = false;    // as run_variable::spool
};

// `output` is the value of -o. It makes missing folders. It throws if a single file is named that
// cannot be written, unless this process is a rank, for which the others would wait.
Destination destination_of(const std::string& output, const std::string& program);

}  // namespace flopwatch::impl::cli
