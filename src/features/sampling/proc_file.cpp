#include "features/sampling/proc_file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "profile/numbers.hpp"

namespace flopwatch::impl::sampling {

int ProcFile::descriptor() {
  if (is_open()) return descriptor_;
  descriptor_ = open_file(path_.c_str(), O_RDONLY);
  identity_ = identity_of(descriptor_);
  return descriptor_;
}

void ProcFile::close() noexcept {
  if (is_open()) ::close(descriptor_);
  identity_.reset();
}

// A short file comes in one read, and a second would make the kernel write it again.
std::string ProcFile::text() {
  constexpr ssize_t short_read = 256;
  const int file = descriptor();
  std::string text;
  std::array<char, 4096> buffer;
  for (;;) {
    const ssize_t size = pread(file, buffer.data(), buffer.size(), std::ssize(text));
    if (size <= 0) return text;
    text.append(buffer.data(), static_cast<std::size_t>(size));
    if (std::ssize(text) < short_read) return text;
  }
}

std::vector<int> ProcFile::numbered_entries() {
  const int folder = descriptor();
  std::vector<int> numbers;
  alignas(dirent64) std::array<char, 4096> buffer;
  lseek(folder, 0, SEEK_SET);
  for (long size = 0; (size = syscall(SYS_getdents64, folder, buffer.data(), buffer.size())) > 0;) {
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      const auto* const entry = reinterpret_cast<const dirent64*>(at);
      if (const auto number = number_from<int>(entry->d_name)) numbers.push_back(*number);
      at += entry->d_reclen;
    }
  }
  return numbers;
}

}  // namespace flopwatch::impl::sampling
