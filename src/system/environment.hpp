// What the environment says about this process.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "profile/numbers.hpp"
#include "profile/profile.hpp"

namespace flopwatch::impl {

// Empty if it is not set.
std::string_view environment_variable(const char* name);
// Nothing unless it holds a whole number that is not negative.
template <class Whole = std::int32_t>
std::optional<Whole> number_in_variable(const char* name) {
  const std::string_view text = environment_variable(name);
  return text.starts_with('-') ? std::nullopt : number_from<Whole>(text);
}

inline bool is_set(const char* name) { return number_in_variable(name) == 1; }

// The user database is not asked: on a cluster that can mean every rank calling one server.
std::string user_name();
// The batch job's id, or nothing.
std::string_view scheduler_job();

// By FLOPWATCH_OFF. The first answer stays.
bool is_switched_off();

struct Place {
  Rank rank = 0;
  std::int32_t size = 0;  // 0 if unknown
};

// From what mpiexec, srun and their like set.
std::optional<Place> place_from_launcher();
// The one that speaks for all. A process outside any job is one too.
inline bool is_first_rank() { return place_from_launcher().value_or(Place{}).rank == 0; }

}  // namespace flopwatch::impl
