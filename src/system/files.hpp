#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "profile/text_sink.hpp"

namespace flopwatch::impl {

enum class WriteMode { replace, replace_or_fail, append };

// Replacing is atomic: a reader sees the old file or the new one, and a failure leaves the old.
// A symbolic link is followed and kept. Devices, pipes, and files in a read-only folder cannot be
// replaced, and are written in place, except by `replace_or_fail`.
std::error_code write_file(const std::filesystem::path& path, const TextSource& text,
                           WriteMode mode);
inline std::error_code write_file(const std::filesystem::path& path, std::string_view text,
                                  WriteMode mode) {
  return write_file(path, in_one_piece(text), mode);
}

// As write_all. After an error, the rest is not written.
std::error_code write_pieces(int descriptor, const TextSource& text);

// Why write_file would fail now, found without changing or creating the file.
std::error_code check_writable(const std::filesystem::path& path);

// Without "." and "..". Unlike libstdc++'s directory_iterator, it does not end the process when
// memory runs out.
std::vector<std::string> names_in_folder(const std::filesystem::path& folder,
                                         std::error_code& error);
std::vector<std::string> names_in_folder(int descriptor, std::error_code& error);

// Unchanged if there is no current folder.
std::filesystem::path absolute_path(const std::filesystem::path& path);

// The same file with more at the end of its name.
inline std::filesystem::path with_suffix(std::filesystem::path path, std::string_view suffix) {
  return path.concat(suffix);
}

// Unlike fs::canonical, this also follows a link whose target does not exist yet.
std::filesystem::path behind_links(std::filesystem::path path);
// Whether the process's standard output or error goes there.
bool is_a_standard_stream(const std::filesystem::path& path);

// Makes it unless it is there. In a spool, it must be the user's own.
std::error_code make_own_folder(const std::filesystem::path& path);
void remove_empty_folder(const std::filesystem::path& path);

// Where a profile can go if its own place fails. Those that outlive a batch job come first.
std::vector<std::filesystem::path> spare_folders();

// "run.json" and 2 give "run-2.json".
std::filesystem::path numbered(const std::filesystem::path& path, int number);

// These three are safe in a signal handler, under spool::SignalSafeCalls. If a spool does not
// answer, it is as if there were no such file.
//
// Differs once the file has been written to or replaced. 0 if there is no such file.
std::uint64_t file_version(const char* path) noexcept;
// By its server's clock.
bool was_written_after(const char* path, double seconds_since_1970) noexcept;
// Returns whether it did.
bool remove_file(const char* path) noexcept;

// Tells builds of a binary apart that have no build-id, on any host. Empty if there is no such
// file.
std::string size_and_time(const char* path);

}  // namespace flopwatch::impl
