#pragma once

#include <string>

namespace flopwatch::impl::cli {

// The file that execvp would take. Empty if there is none.
std::string found_on_path(const std::string& program);

// Why the program at that path ignores LD_PRELOAD, to follow its name in a sentence.
// Empty if it does not, or if that cannot be told.
std::string why_not_preloaded(const std::string& path);

}  // namespace flopwatch::impl::cli
