#include "features/timeline/growing_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "system/streams.hpp"

namespace flopwatch::impl {

std::error_code GrowingFile::place_at(const std::filesystem::path& path) {
  std::error_code error;
  if (!path_.empty()) {
    std::filesystem::rename(path_, path, error);
  } else if (std::filesystem::create_directories(path.parent_path(), error); !error) {
    descriptor_ = open_file(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_EXCL);
    if (descriptor_ < 0) return last_error();
    identity_ = identity_of(descriptor_);
  }
  if (!error) path_ = path;
  return error;
}

std::error_code GrowingFile::append(std::string_view first, std::string_view second) {
  return on_file_thread([&] {
    if (!is_ours(descriptor_)) descriptor_ = open_file(path_.c_str(), O_WRONLY | O_APPEND);
    if (descriptor_ < 0) return last_error();
    std::error_code error = with_descriptor(
        descriptor_, [&](int file) { return take_room(file, first.size() + second.size()); });
    if (!error) error = write_all(descriptor_, first);
    if (!error && !second.empty()) error = write_all(descriptor_, second);
    return error;
  });
}

// Other ranks fill the same disk, so each takes only a part of what is free before it asks again.
// Writing to a file that has been removed would only fill the disk.
std::error_code GrowingFile::take_room(int file, std::size_t bytes) {
  struct statvfs disk {};
  if (bytes > room_) {
    if (struct stat status{}; fstat(file, &status) == 0 && status.st_nlink == 0)
      return make_error_code(std::errc::no_such_file_or_directory);
    if (fstatvfs(file, &disk) != 0 || disk.f_blocks == 0) return {};
    const std::uint64_t free = std::uint64_t{disk.f_bavail} * disk.f_frsize;
    const std::uint64_t reserve =
        std::min<std::uint64_t>(disk.f_blocks / 20 * disk.f_frsize, 250'000'000);
    if (free < reserve + bytes) return make_error_code(std::errc::no_space_on_device);
    room_ = bytes + std::min<std::uint64_t>((free - reserve - bytes) / 1024, 64 << 20);
  }
  room_ -= bytes;
  return {};
}

std::error_code GrowingFile::close() {
  const int descriptor = std::exchange(descriptor_, -1);
  return is_ours(descriptor) && close_file(descriptor) != 0 ? last_error() : std::error_code{};
}

void GrowingFile::remove() {
  close();
  std::error_code ignored;
  std::filesystem::remove(std::exchange(path_, {}), ignored);
}

}  // namespace flopwatch::impl
