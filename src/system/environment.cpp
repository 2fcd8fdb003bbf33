#include "system/environment.hpp"

#include <array>

#include <cstdlib>
#include <utility>

namespace flopwatch::impl {

std::string_view environment_variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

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
