// Descriptors inside a program that knows nothing of them. It may close any one, and get the same
// number back for a file of its own.
#pragma once

#include <sys/types.h>

#include <optional>

namespace flopwatch::impl {

struct FileIdentity {
  dev_t device;
  ino_t inode;

  bool operator==(const FileIdentity&) const = default;
};

// Nothing if the descriptor is not open. Safe in a signal handler.
std::optional<FileIdentity> identity_of(int descriptor) noexcept;

inline constexpr int first_lasting_descriptor = 960;  // the usual limit is 1,024

// Like open and dup, but with a high number. The program's own files then get the numbers that they
// would get without ours, and not ours if it closes them.
int open_file(const char* path, int flags) noexcept;
int lasting_copy_of(int descriptor) noexcept;

}  // namespace flopwatch::impl
