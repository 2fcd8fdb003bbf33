// What the environment says about this process.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// Empty if it is not set.
std::string_view environment_variable(const char* name);
// Nothing unless it holds a whole number that is not negative.
template <class Whole = std::int32_t>
std::optional<Whole> number_in_variable(const char* name) {
  const std::string_view text = environment_variable(name);
  Whole number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool valid = error == std::errc{} && end == text.data() + text.size() && text[0] != '-';
  return valid ? std::optional{number} : std::nullopt;
}

struct Place {
  Rank rank = 0;
  std::int32_t size = 0;  // 0 if unknown
};

// From what mpiexec, srun and their like set.
std::optional<Place> place_from_launcher();
// The one that speaks for all. A process outside any job is one too.
inline bool is_first_rank() { return place_from_launcher().value_or(Place{}).rank == 0; }

}  // namespace flopwatch::impl
