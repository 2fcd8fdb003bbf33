#include "features/sampling/proc_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "profile/numbers.hpp"
#include "system/files.hpp"

namespace flopwatch::impl::sampling {

int ProcFile::descriptor() {
  if (is_open()) return descriptor_;
  descriptor_ = open_file(path_.c_str(), O_RDONLY);
  identity_ = identity_of(descriptor_);
  return descriptor_;
}

void ProcFile::close() noexcept {
  if (is_open()) close_file(descriptor_);
  identity_.reset();
}

// A short file comes in one read, and a second would make the kernel write it again.
std::string ProcFile::text() {
  constexpr ssize_t short_read = 256;
  const int opened = descriptor();
  std::string text;
  std::array<char, 4096> buffer;
  for (;;) {
    const ssize_t size = with_descriptor(opened, [&](int file) {
      return pread(file, buffer.data(), buffer.size(), std::ssize(text));
    });
    if (size <= 0) return text;
    text.append(buffer.data(), static_cast<std::size_t>(size));
    if (std::ssize(text) < short_read) return text;
  }
}

std::vector<int> ProcFile::numbered_entries() {
  std::vector<int> numbers;
  std::error_code ignored;
  for (const std::string& name : names_in_folder(descriptor(), ignored)) {
    if (const auto number = number_from<int>(name)) numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace flopwatch::impl::sampling
