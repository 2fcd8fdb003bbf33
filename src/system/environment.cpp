#include "system/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "profile/flag.hpp"

namespace flopwatch::impl {

std::string_view environment_variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

std::string user_name() {
  for (const char* variable : {"USER", "LOGNAME"}) {
    if (const auto name = environment_variable(variable); !name.empty()) return std::string{name};
  }
  return "uid " + std::to_string(getuid());
}

std::string_view scheduler_job() {
  for (const char* name :
       {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "COBALT_JOBID"}) {
    if (const auto job = environment_variable(name); !job.empty()) return job;
  }
  return {};
}

bool is_switched_off() {
  static const bool is_off = [] {
    const std::string_view off = environment_variable("FLOPWATCH_OFF");
    return !off.empty() && as_flag(off).value_or(true);
  }();
  return is_off;
}

namespace {

// The one task of a step, and the shell of "srun --pty", are no ranks, though srun gives them the
// variables of PMI too. A launcher that runs inside such a step adds its own.
bool is_alone_under_slurm() {
  const bool is_the_shell =
      !environment_variable("SLURM_PTY_PORT").empty() && number_in_variable("SLURM_PROCID") == 0;
  if (!is_the_shell && number_in_variable("SLURM_STEP_NUM_TASKS") != 1) return false;
  constexpr std::array of_other_launchers{"OMPI_COMM_WORLD_RANK", "MPI_LOCALNRANKS",
                                          "MV2_COMM_WORLD_RANK", "FLUX_TASK_RANK", "PALS_RANKID"};
  return std::none_of(of_other_launchers.begin(), of_other_launchers.end(),
                      [](const char* name) { return number_in_variable(name).has_value(); }) &&
         number_in_variable("PMI_RANK").value_or(0) == 0 &&
         number_in_variable("PMIX_RANK").value_or(0) == 0;
}

}  // namespace

std::optional<Place> place_from_launcher() {
  if (is_alone_under_slurm()) return std::nullopt;
  constexpr std::array<std::pair<const char*, const char*>, 6> launchers{{
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
      {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
      {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
      {"PALS_RANKID", "PMI_SIZE"},
      {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
  }};
  for (const auto& [rank_variable, size_variable] : launchers) {
    if (const auto rank = number_in_variable(rank_variable)) {
      return Place{*rank, number_in_variable(size_variable).value_or(0)};
    }
  }
  // A batch script has SLURM_PROCID too, but only a task of srun has a step.
  const auto rank = number_in_variable("SLURM_PROCID");
  const auto size = number_in_variable("SLURM_STEP_NUM_TASKS");
  return rank && size ? std::optional{Place{*rank, *size}} : std::nullopt;
}

}  // namespace flopwatch::impl
