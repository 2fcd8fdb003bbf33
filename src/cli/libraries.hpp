// The installation's libraries, which the command preloads or opens but does not link.
#pragma once

#include <filesystem>

namespace flopwatch::impl::cli {

inline constexpr const char* preloaded_library = "libflopwatch_run.so";

// Throws std::runtime_error if there are no shared libraries.
std::filesystem::path library_folder();

}  // namespace flopwatch::impl::cli
