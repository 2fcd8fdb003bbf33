#include "system/skipping.hpp"

#include <fnmatch.h>
#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstdlib>
#include <new>

#include "system/environment.hpp"
#include "system/host_guard.hpp"
#include "system/run_variables.hpp"

namespace flopwatch::impl {

bool is_skipped(const std::string& program) {
  for (std::string_view rest = environment_variable("FLOPWATCH_SKIP"); !rest.empty();) {
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    const std::string pattern{rest.substr(0, rest.find(','))};
    rest.remove_prefix(std::min(pattern.size() + 1, rest.size()));
    const auto matches = [&](const char* text) {
      return text != nullptr && fnmatch(pattern.c_str(), text, 0) == 0;
    };
    std::array<char, PATH_MAX> real{};
    if (pattern.find('/') == std::string::npos
            ? matches(program.c_str() + (program.rfind('/') + 1))
            : matches(program.c_str()) || matches(realpath(program.c_str(), real.data())))
      return true;
  }
  return false;
}

// The path that was given to exec is a script's own, and not its interpreter's.
void leave_run_if_skipped() noexcept try {
  static constinit std::atomic<bool> has_looked{false};
  if (environment_variable(run_variable::owner).empty() || has_looked.exchange(true)) return;
  const HostGuard guard;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* const program = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  if (program == nullptr || !is_skipped(program)) return;
  for (const char* name :
       {run_variable::owner, run_variable::mpi, run_variable::quiet, run_variable::spool})
    hide_variable(name);
} catch (const std::bad_alloc&) {  // then it is recorded
}

// It changes the last letter of the name, which stands before the value and its '='.
void hide_variable(const char* name) noexcept {
  if (char* const value = secure_getenv(name)) *(value - 2) = '_';
}

}  // namespace flopwatch::impl
