#include "features/io/descriptor_table.hpp"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <span>

namespace flopwatch::impl::io {
namespace {

// Empty if it is not open. A longer path is cut short.
std::string_view path_of(int descriptor, std::span<char> room) {
  constexpr std::string_view folder = "/proc/thread-self/fd/";
  std::array<char, folder.size() + 12> link{};
  std::to_chars(std::ranges::copy(folder, link.data()).out, &link.back(), descriptor);
  const ssize_t length = readlink(link.data(), room.data(), room.size());
  return {room.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0))};
}

// Empty unless the name is plain, and fits.
std::string_view path_from(std::string_view name, std::span<char> room) {
  if (name.starts_with("./")) name.remove_prefix(2);
  if (name.find("./") != std::string_view::npos || name.find("//") != std::string_view::npos ||
      name.starts_with("/dev/") || name.starts_with("/proc/"))
    return {};
  if (name.starts_with('/')) return name;
  const long with_slash = syscall(SYS_getcwd, room.data(), room.size());
  const auto start = static_cast<std::size_t>(with_slash);
  if (with_slash <= 2 || start + name.size() > room.size()) return {};
  room[start - 1] = '/';
  return {room.data(), start + name.copy(&room[start], name.size())};
}

// fstat would tell too, but makes NFS write out the file, and Lustre ask its servers for the size.
bool is_a_file(int descriptor, std::string_view path) {
  const auto is_in = [=](std::string_view folder) { return path.starts_with(folder); };
  if (!is_in("/") || is_in("/proc/") || is_in("/sys/") || is_in("/memfd:")) return false;
  if (is_in("/dev/") && !is_in("/dev/shm/")) return false;
  return lseek(descriptor, 0, SEEK_CUR) >= 0;  // a named pipe has no position
}

}  // namespace

// The calls also have the dynamic linker bind them now, and not on a signal's small stack.
bool DescriptorTable::is_available() noexcept {
  char letter = 0;
  lseek(-1, 0, SEEK_CUR);
  return readlink("/proc/thread-self", &letter, 1) > 0;
}

// What was a file before is taken to be one still, until it is checked.
FileTable::Handle DescriptorTable::look_up(int descriptor, FileTable& files,
                                           const char* name) noexcept {
  FileTable::Handle handle = name != nullptr && *name == '/' ? files.find(name) : not_known;
  if (handle == not_known) handle = ask_kernel(descriptor, files, name);
  if (handle != not_known && is_listed(descriptor)) {
    for (int end = end_; end <= descriptor && !end_.compare_exchange_weak(end, descriptor + 1);) {
    }
    at(descriptor).store(handle, std::memory_order_relaxed);
  }
  return std::max(handle, no_file);
}

[[gnu::noinline]] FileTable::Handle DescriptorTable::ask_kernel(int descriptor, FileTable& files,
                                                                const char* name) const noexcept {
  const int hosts_errno = errno;
  std::array<char, 512> room;
  std::string_view path = name != nullptr ? path_from(name, room) : "";
  FileTable::Handle handle = path.empty() ? not_known : files.find(path);
  // The child of a vfork has descriptors of its own.
  if (handle == not_known && getpid() == process_) {
    // The name may be a link to a device, which has no bytes to tell of.
    int bytes_left = 0;
    if (path.empty() || ioctl(descriptor, FIONREAD, &bytes_left) != 0)
      path = path_of(descriptor, room);
    if (!path.empty()) handle = is_a_file(descriptor, path) ? files.reach(path) : no_file;
  }
  errno = hosts_errno;
  return handle;
}

[[gnu::noinline]] bool DescriptorTable::is_still_a_file(int descriptor) noexcept {
  const int hosts_errno = errno;
  const bool has_position = lseek(descriptor, 0, SEEK_CUR) >= 0;
  errno = hosts_errno;
  return has_position;
}

void DescriptorTable::forget_from(int first) noexcept {
  for (int descriptor = std::max(first, 0); descriptor < end_; ++descriptor) forget(descriptor);
}

void DescriptorTable::reset() noexcept {
  forget_from(0);
  process_ = getpid();
}

}  // namespace flopwatch::impl::io
