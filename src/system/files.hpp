#pragma once

#include <cstdint>
#include <filesystem>

#include <string_view>
#include <system_error>

namespace flopwatch::impl {

enum class WriteMode { replace, replace_or_fail, append };

// Replacing is atomic: a reader sees the old file or the new one, and a failure leaves the old.
// A symbolic link is followed and kept. Devices, pipes, and files in a read-only folder cannot be
// replaced, and are written in place, except by `replace_or_fail`.
std::error_code write_file(const std::filesystem::path& path, std::string_view text,
                           WriteMode mode);

// Why write_file would fail now, found without changing or creating the file.
std::error_code check_writable(const std::filesystem::path& path);

// Unchanged if there is no current folder.
std::filesystem::path absolute_path(const std::filesystem::path& path);

// "run.json" and 2 give "run-2.json".
std::filesystem::path numbered(const std::filesystem::path& path, int number);

// Differs once the file has been written to or replaced. 0 if there is no such file. Safe in a
// signal handler.
std::uint64_t file_version(const char* path) noexcept;

}  // namespace flopwatch::impl
