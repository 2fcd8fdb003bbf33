// What the system and the launcher say about this process.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "profile/profile.hpp"
#include "runtime/options.hpp"

namespace flopwatch::impl {

struct Place {
  Rank rank = 0;
  std::int32_t size = 0;  // 0 if unknown
};

// From the environment that mpiexec, srun and their like set.
std::optional<Place> place_from_launcher();

// Empty if it is not set.
std::string_view environment_variable(const char* name);

// Without the program's name.
Words process_arguments();

bool on_main_thread();

// Fills in the program, machine, user, date and version.
void describe_process(Run& run);

}  // namespace flopwatch::impl
