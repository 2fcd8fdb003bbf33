#include "cli/libraries.hpp"

#include <stdexcept>

#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl::cli {

// The second place is that of a build folder.
std::filesystem::path library_folder() {
  namespace fs = std::filesystem;
  const fs::path own = fs::canonical("/proc/self/exe").parent_path();
  for (const char* relative : {FLOPWATCH_LIBRARIES_FROM_COMMAND, "../lib"}) {
    if (fs::exists(own / relative / preloaded_library)) return fs::canonical(own / relative);
  }
  throw std::runtime_error{formatted(
      "there is no {} in {}; run needs an installation with shared libraries (BUILD_SHARED_LIBS)",
      preloaded_library,
      quote((own / FLOPWATCH_LIBRARIES_FROM_COMMAND).lexically_normal().native()))};
}

}  // namespace flopwatch::impl::cli
