#include "features/system/kernel.hpp"

#include <unistd.h>

#include <array>
#include <cstring>
#include <ctime>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "profile/numbers.hpp"
#include "profile/unknown.hpp"
#include "runtime/option_spec.hpp"
#include "system/files.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl::kernel {
namespace {

double bytes_in(const std::string& text, const std::string& label) {
  return 1024 * number_from(split(entry_in(text, label), ' ').front()).value_or(unknown);
}

// The kernel rounds the start down to a tick. The name before it may hold any character.
double seconds_at_start() {
  constexpr std::size_t place_after_name = 20;
  const std::string status = file_in_proc("self/stat");
  const Words words = split(status.substr(status.rfind(')') + 1), ' ');
  if (words.size() <= place_after_name) return unknown;
  return number_from(words[place_after_name]).value_or(unknown) /
         static_cast<double>(sysconf(_SC_CLK_TCK));
}

// A kernel that keeps no such figures gives zeros.
double seconds_without_core(const std::string& thread) {
  const Words words = split(file_in_proc("self/task/" + thread + "/schedstat"), ' ');
  if (words.size() < 3 || words[2] == "0\n") return unknown;
  return 1e-9 * number_from(words[1]).value_or(unknown);
}

}  // namespace

Usage usage() {
  const double start = seconds_at_start();
  const double no_core = seconds_without_core(std::to_string(getpid()));
  return {seconds_on(CLOCK_BOOTTIME) - start, seconds_on(CLOCK_PROCESS_CPUTIME_ID),
          seconds_on(cpu_clock_of(getpid())), no_core};
}

std::vector<Thread> threads() {
  std::vector<Thread> all;
  std::error_code ignored;
  for (const std::string& name : names_in_folder("/proc/self/task", ignored)) {
    const pid_t number = number_from<pid_t>(name).value_or(0);
    all.push_back({number == getpid(), seconds_on(cpu_clock_of(number)), seconds_without_core(name),
                   entry_in(file_in_proc("self/task/" + name + "/status"), "Cpus_allowed_list")});
  }
  return all;
}

double peak_resident() { return bytes_in(file_in_proc("self/status"), "VmHWM"); }
double memory_of_host() { return bytes_in(file_in_proc("meminfo"), "MemTotal"); }

// On many kernels, opening /proc/cpuinfo interrupts every core of the host.
std::string processor_model() {
  std::array<char, 49> name{};
#if defined(__x86_64__)
  std::array<unsigned, 12> words{};
  for (unsigned part = 0; part < 3; ++part) {
    unsigned* const to = &words[std::size_t{4} * part];
    if (__get_cpuid(0x8000'0002 + part, to, to + 1, to + 2, to + 3) == 0) return {};
  }
  std::memcpy(name.data(), words.data(), sizeof words);
#endif
  std::string model = name.data();
  model.erase(model.find_last_not_of(' ') + 1);
  return model.erase(0, model.find_first_not_of(' '));
}

}  // namespace flopwatch::impl::kernel
