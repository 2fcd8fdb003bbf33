#include "runtime/process.hpp"

#include <flopwatch/types.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <utility>

namespace flopwatch::impl {
namespace {

std::optional<std::int32_t> number_in(const char* variable) {
  const std::string_view text = environment_variable(variable);
  std::int32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool valid = error == std::errc{} && end == text.data() + text.size() && number >= 0;
  return valid ? std::optional{number} : std::nullopt;
}

// asctime_r is in English whatever the locale.
std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> text{};
  if (localtime_r(&now, &local) == nullptr || asctime_r(&local, text.data()) == nullptr) return {};
  const std::string_view date{text.data()};
  return std::string{date.substr(0, date.find('\n'))};
}

// The user database is not asked: on a cluster that can mean every rank calling one server.
std::string user_name() {
  for (const char* variable : {"USER", "LOGNAME"}) {
    if (const auto name = environment_variable(variable); !name.empty()) return std::string{name};
  }
  return "uid " + std::to_string(getuid());
}

}  // namespace

std::optional<Place> place_from_launcher() {
  constexpr std::array<std::pair<const char*, const char*>, 6> launchers{{
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
      {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
      {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
      {"PALS_RANKID", "PMI_SIZE"},
      {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
  }};
  for (const auto& [rank_variable, size_variable] : launchers) {
    if (const auto rank = number_in(rank_variable)) {
      return Place{*rank, number_in(size_variable).value_or(0)};
    }
  }
  // A batch script has SLURM_PROCID too, but only a task of srun has a step.
  const auto rank = number_in("SLURM_PROCID");
  const auto size = number_in("SLURM_STEP_NUM_TASKS");
  return rank && size ? std::optional{Place{*rank, *size}} : std::nullopt;
}

std::string_view environment_variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

Words process_arguments() {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen("/proc/self/cmdline", "re"),
                                                             std::fclose};
  Words words;
  std::string word;
  for (int byte = 0; file && (byte = std::fgetc(file.get())) != EOF;) {
    if (byte == 0) {
      words.push_back(std::exchange(word, {}));
    } else {
      word += static_cast<char>(byte);
    }
  }
  if (!words.empty()) words.erase(words.begin());
  return words;
}

bool on_main_thread() { return syscall(SYS_gettid) == getpid(); }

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
