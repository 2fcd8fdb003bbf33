#include "system/descriptors.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace flopwatch::impl {
namespace {

// Tools such as Darshan and ThreadSanitizer follow open and close by number, and know of one table.
// So on a file thread, these two pass them by, and the numbers are not those of our other files.
int open_plainly(const char* path, int flags, mode_t mode) {
  if (FileThread::current() == nullptr) return open(path, flags, mode);
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

int close_plainly(int file) {
  return FileThread::current() == nullptr ? close(file)
                                          : static_cast<int>(syscall(SYS_close, file));
}

int open_with_high_number(const char* path, int flags, mode_t mode) {
  const int file = open_plainly(path, flags | O_CLOEXEC, mode);
  if (file < 0) return file;
  const int copy = lasting_copy_of(file);
  if (copy < 0 && file > STDERR_FILENO) return file;  // it took the last free one
  close_plainly(file);
  return copy;
}

}  // namespace

int open_file(const char* path, int flags, mode_t mode) noexcept {
  const int file = on_file_thread([&] { return open_with_high_number(path, flags, mode); });
  return file >= 0 && FileThread::current() != nullptr ? file + mark_of_file_thread : file;
}

int lasting_copy_of(int descriptor) noexcept {
  const int first = first_lasting_descriptor - (FileThread::current() != nullptr ? 64 : 0);
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, first);
  return copy >= 0 ? copy : fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

int close_file(int descriptor) noexcept { return with_descriptor(descriptor, close_plainly); }

std::size_t read_at(int descriptor, std::uint64_t offset, std::span<std::byte> bytes) noexcept {
  return with_descriptor(descriptor, [&](int file) {
    std::size_t size = 0;
    for (ssize_t more = 1; more > 0 && size < bytes.size();) {
      more = pread(file, &bytes[size], bytes.size() - size, static_cast<off_t>(offset + size));
      if (more > 0) size += static_cast<std::size_t>(more);
    }
    return size;
  });
}

std::size_t read_start(const char* path, std::span<char> text) noexcept {
  return on_file_thread([&]() -> std::size_t {
    const int file = open_file(path, O_RDONLY | O_NONBLOCK);
    if (file < 0) return 0;
    const std::size_t size = read_at(file, 0, std::as_writable_bytes(text));
    close_file(file);
    return size;
  });
}

std::optional<FileIdentity> identity_of(int descriptor) noexcept {
  struct stat status {};
  if (with_descriptor(descriptor, [&](int file) { return fstat(file, &status); }) != 0)
    return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino};
}

}  // namespace flopwatch::impl
