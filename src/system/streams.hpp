// Writing to open files without harming the host.
#pragma once

#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>

#include "profile/profile.hpp"
#include "system/descriptors.hpp"

namespace flopwatch::impl {

// Writes everything or says why not. A closed pipe or a file-size limit raises no signal. What the
// program has buffered for standard output or error goes out first.
std::error_code write_all(int descriptor, std::string_view text) noexcept;
// For a thread that writes as the process dies, when what the program has buffered would be lost.
void leave_streams_unflushed() noexcept;

// The same with no other system call, for where `can_raise_signals` is false.
std::error_code write_unshielded(int descriptor, std::string_view text) noexcept;
bool can_raise_signals(int descriptor) noexcept;

// One line on standard error, written at once. It allocates nothing, so it can tell of that too.
void warn(std::string_view message, std::string_view detail = {}) noexcept;
// The same even while it is quiet, for a report that is lost or a program that is ended.
void warn_always(std::string_view message, std::string_view detail = {}) noexcept;
// It is so from the start in the processes of `flopwatch run --quiet`.
void set_quiet(bool is_quiet) noexcept;

// What it means if the program gives the descriptor of a standard stream to another file.
enum class Redirection : std::uint8_t {
  is_followed,  // that is the stream now, unless the program has opened it as another FILE
  is_private,   // the file is the program's alone
};

// Notes which files the standard streams are now. One that is closed stays out of use, as does one
// that the program closes with fclose.
void note_standard_streams(Redirection redirection) noexcept;

// Equal in two processes if it is the same file, pipe or terminal.
std::string name_of_standard_error();
// While it is, flopwatch writes nothing there.
void set_standard_error_private(bool is_private) noexcept;

// Makes later warnings name this rank.
void sign_warnings_as(Rank rank) noexcept;

inline std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace flopwatch::impl
