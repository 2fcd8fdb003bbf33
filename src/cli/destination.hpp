// Where `flopwatch run` has the profile saved.
#pragma once

#include <filesystem>
#include <string>

namespace flopwatch::impl::cli {

struct Destination {
  std::filesystem::path file;  // absolute
  bool replaces = false;       // a file from before the run
  bool is_in_spool = false;    // as run_variable::spool
  bool has_shared_name = false;
};

// `output` is the value of -o. It makes missing folders. If it `may_refuse`, it throws when a
// single file is named that cannot be written.
Destination destination_of(const std::string& output, const std::string& program, bool may_refuse);

}  // namespace flopwatch::impl::cli
