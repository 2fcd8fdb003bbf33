#include "system/descriptors.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace flopwatch::impl {
namespace {

int copy_above_streams(int descriptor) noexcept {
  return fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

int moved(int descriptor, int (*copy)(int) noexcept) {
  const int result = copy(descriptor);
  close(descriptor);
  return result;
}

}  // namespace

std::optional<FileIdentity> identity_of(int descriptor) noexcept {
  struct stat file {};
  if (fstat(descriptor, &file) != 0) return std::nullopt;
  return FileIdentity{file.st_dev, file.st_ino};
}

int open_file(const char* path, int flags) noexcept {
  const int file = open(path, flags | O_CLOEXEC, 0666);
  return file < 0 || file > STDERR_FILENO ? file : moved(file, copy_above_streams);
}

int open_lasting_file(const char* path, int flags) noexcept {
  const int file = open_file(path, flags);
  return file < 0 ? file : moved(file, lasting_copy_of);
}

int lasting_copy_of(int descriptor) noexcept {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, first_lasting_descriptor);
  return copy >= 0 ? copy : copy_above_streams(descriptor);
}

}  // namespace flopwatch::impl
