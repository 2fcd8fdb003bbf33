// Writing to open files without harming the host.
#pragma once

#include <cerrno>
#include <string_view>
#include <system_error>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// Writes everything or says why not. A closed pipe or a file-size limit raises no signal. What the
// program has buffered for standard output or error goes out first.
std::error_code write_all(int descriptor, std::string_view text) noexcept;

// The same with no other system call, for where `can_raise_signals` is false.
std::error_code write_unshielded(int descriptor, std::string_view text) noexcept;
bool can_raise_signals(int descriptor) noexcept;

// One line on standard error, written at once. It allocates nothing, so it can tell of that too.
void warn(std::string_view message, std::string_view detail = {}) noexcept;

// A standard stream that is closed now stays out of use, since the program's next file gets its
// descriptor. So does one that the program closes with fclose.
void note_closed_streams() noexcept;

// Like open, but never with the descriptor of a standard stream that has been closed.
int open_file(const char* path, int flags) noexcept;

// Makes later warnings name this rank.
void sign_warnings_as(Rank rank) noexcept;

inline std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace flopwatch::impl
