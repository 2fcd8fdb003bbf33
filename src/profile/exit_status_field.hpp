// The exit status comes after a profile is saved. So it stands near the start of the file, in a
// field of fixed width, where it can be filled in.
#pragma once

#include <array>
#include <charconv>
#include <optional>

namespace flopwatch::impl {

using ExitStatusField = std::array<char, 4>;

// `status` is from 0 to 255. Safe in a signal handler.
inline ExitStatusField exit_status_field(std::optional<int> status) {
  if (!status) return {'n', 'u', 'l', 'l'};
  ExitStatusField field{' ', ' ', ' ', ' '};
  std::to_chars(field.begin(), field.end(), *status);
  return field;
}

}  // namespace flopwatch::impl
