#include "system/job_name.hpp"

#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <string_view>

#include "profile/formatted.hpp"
#include "system/environment.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl {
namespace {

std::string digest(std::string_view text) {
  const std::uint64_t hash = digest_of(text);
  return formatted("{:08x}", static_cast<std::uint32_t>(hash ^ hash >> 32));
}

// Scripts may stand between the launcher's daemon and its rank.
std::string launchers_daemon() {
  pid_t process = getppid();
  while (file_in_proc(std::to_string(process) + "/environ").find("PMI_RANK=") != std::string::npos)
    process = parent_of(process);
  return process_space() + std::to_string(process);
}

std::string launch(const std::string& identity) {
  for (const char* variable :
       {"OMPI_MCA_orte_precondition_transports", "PMIX_NAMESPACE", "PALS_APID", "FLUX_JOB_ID"}) {
    if (const auto value = environment_variable(variable); !value.empty())
      return std::string{value};
  }
  if (!identity.empty()) return identity;
  if (environment_variable("SLURM_STEP_NUM_TASKS").empty()) return launchers_daemon();
  return formatted("{}.{}", environment_variable("SLURM_JOB_ID"),
                   environment_variable("SLURM_STEP_ID"));
}

}  // namespace

// FNV-1a.
std::uint64_t digest_of(std::string_view text) {
  std::uint64_t hash = 0xcbf2'9ce4'8422'2325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100'0000'01b3;
  return hash;
}

std::string fresh_job_name() {
  const auto now = std::chrono::system_clock::now();
  const std::time_t seconds = std::chrono::system_clock::to_time_t(now);
  std::tm utc{};
  std::array<char, 32> date{};
  std::strftime(date.data(), date.size(), "%Y%m%d-%H%M%S-", gmtime_r(&seconds, &utc));
  return date.data() +
         digest(formatted("{} {} {}", process_space(), getpid(), now.time_since_epoch().count()));
}

std::string job_name_from_launcher(const std::string& identity) {
  return std::string{named_after_launch} +
         digest(formatted("{} {} {}", launch(identity), environment_variable("SLURM_RESTART_COUNT"),
                          place_from_launcher().value_or(Place{}).size));
}

}  // namespace flopwatch::impl
