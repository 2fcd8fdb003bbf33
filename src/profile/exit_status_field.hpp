// The exit status comes after a profile is saved. So it stands near the start of the file, in a
// field of fixed width, where it can be filled in.
#pragma once

#include <array>
#include <charconv>
#include <optional>
#include <string_view>

namespace flopwatch::impl {

// The job's name comes just before it.
inline constexpr std::string_view before_job_name = R"("job": ")";

using ExitStatusField = std::array<char, 4>;

// `status` is from 0 to 255. Safe in a signal handler.
inline ExitStatusField exit_status_field(std::optional<int> status) {
  if (!status) return {'n', 'u', 'l', 'l'};
  ExitStatusField field{' ', ' ', ' ', ' '};
  std::to_chars(field.begin(), field.end(), *status);
  return field;
}

}  // namespace flopwatch::impl
