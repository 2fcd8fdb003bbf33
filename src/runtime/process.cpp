#include "runtime/process.hpp"

#include <flopwatch/types.h>
#include <link.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <ctime>

#include "system/environment.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl {
namespace {

// asctime_r is in English whatever the locale.
std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> text{};
  if (localtime_r(&now, &local) == nullptr || asctime_r(&local, text.data()) == nullptr) return {};
  const std::string_view date{text.data()};
  return std::string{date.substr(0, date.find('\n'))};
}

}  // namespace

Words process_arguments() {
  Words words = split(file_in_proc("self/cmdline"), '\0');
  words.pop_back();  // after the last word's end
  if (!words.empty()) words.erase(words.begin());
  return words;
}

bool on_main_thread() { return syscall(SYS_gettid) == getpid(); }

bool has_several_copies_of_flopwatch() {
  int copies = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* count) {
        if (std::string_view{object->dlpi_name}.find("/libflopwatch.so") != std::string_view::npos)
          ++*static_cast<int*>(count);
        return 0;
      },
      &copies);
  return copies > 1;
}

void describe_process(Run& run) {
  utsname system{};
  uname(&system);
  run.program = program_invocation_name;
  run.architecture = lower_case(system.sysname) + '-' + system.machine;
  run.host = system.nodename;
  run.user = user_name();
  run.date = date_now();
  run.version = FLOPWATCH_VERSION;
}

}  // namespace flopwatch::impl
