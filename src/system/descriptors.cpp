#include "system/descriptors.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace flopwatch::impl {

std::optional<FileIdentity> identity_of(int descriptor) noexcept {
  struct stat file {};
  if (fstat(descriptor, &file) != 0) return std::nullopt;
  return FileIdentity{file.st_dev, file.st_ino};
}

int open_file(const char* path, int flags) noexcept {
  const int file = open(path, flags | O_CLOEXEC, 0666);
  if (file < 0) return file;
  const int copy = lasting_copy_of(file);
  if (copy < 0 && file > STDERR_FILENO) return file;  // it took the last free one
  close(file);
  return copy;
}

int lasting_copy_of(int descriptor) noexcept {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, first_lasting_descriptor);
  return copy >= 0 ? copy : fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

}  // namespace flopwatch::impl
