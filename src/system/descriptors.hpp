// Descriptors inside a program that knows nothing of them. It may close any one, and get the same
// number back for a file of its own.
//
// What a helper thread opens is therefore in its file thread's table. Such a descriptor is marked,
// so that it means nothing to another thread, or to a system call outside `with_descriptor`.
#pragma once

#include <sys/types.h>

#include <cerrno>
#include <cstdint>
#include <optional>
#include <span>

#include "system/file_thread.hpp"

namespace flopwatch::impl {

inline constexpr int first_lasting_descriptor = 960;  // the usual limit is 1,024
inline constexpr int mark_of_file_thread = 1 << 30;

// Like open and dup, but with a high number. The program's own files then get the numbers that they
// would get without ours, and not ours if it closes them.
int open_file(const char* path, int flags, mode_t mode = 0666) noexcept;
int lasting_copy_of(int descriptor) noexcept;
int close_file(int descriptor) noexcept;

// Gives `call` the plain number, on the thread where that holds.
template <class Call>
auto with_descriptor(int descriptor, Call call) noexcept {
  if (descriptor < mark_of_file_thread || FileThread::current() == nullptr) return call(descriptor);
  return on_file_thread([&] { return call(descriptor - mark_of_file_thread); });
}

// Fewer bytes come only at the end of the file, or on an error.
std::size_t read_at(int descriptor, std::uint64_t offset, std::span<std::byte> bytes) noexcept;
// The same for the start of a file, with no descriptor left open.
std::size_t read_start(const char* path, std::span<char> text) noexcept;

struct FileIdentity {
  dev_t device;
  ino_t inode;

  bool operator==(const FileIdentity&) const = default;
};

// Nothing if the descriptor is not open. Safe in a signal handler.
std::optional<FileIdentity> identity_of(int descriptor) noexcept;

}  // namespace flopwatch::impl
