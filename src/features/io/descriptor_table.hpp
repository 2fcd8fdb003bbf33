// Which file each of the program's descriptors stands for. It is found out at the first use, and
// forgotten when the descriptor is closed. Safe from any thread and in a signal handler.
#pragma once

#include <array>
#include <atomic>

#include "features/io/file_table.hpp"

namespace flopwatch::impl::io {

class DescriptorTable {
 public:
  static constexpr FileTable::Handle not_known = 0;
  static constexpr FileTable::Handle no_file = 1;  // such as a socket, a pipe or a terminal

  // Whether the system can tell. It takes /proc.
  static bool is_available() noexcept;

  FileTable::Handle operator[](int descriptor) const noexcept {
    return is_listed(descriptor) ? at(descriptor).load(std::memory_order_relaxed) : not_known;
  }
  // Asks the kernel, and leaves errno as it was. It is quicker with the name that was just opened,
  // which is absolute or from the working folder.
  FileTable::Handle look_up(int descriptor, FileTable& files, const char* name = nullptr) noexcept;
  // A quick check, for one that may have been closed unseen, as by a bare system call.
  static bool is_still_a_file(int descriptor) noexcept;

  void forget(int descriptor) noexcept {
    if ((*this)[descriptor] != not_known)
      at(descriptor).store(not_known, std::memory_order_relaxed);
  }
  void forget_from(int first) noexcept;
  // For a new log, in this process.
  void reset() noexcept;

 private:
  static constexpr int size = 1 << 16;

  FileTable::Handle ask_kernel(int descriptor, FileTable& files, const char* name) const noexcept;
  static bool is_listed(int descriptor) { return descriptor >= 0 && descriptor < size; }
  std::atomic<FileTable::Handle>& at(int descriptor) const {
    return handles_[static_cast<std::size_t>(descriptor)];
  }

  mutable std::array<std::atomic<FileTable::Handle>, size> handles_{};
  std::atomic<int> end_{0};  // none is known from here on
  std::atomic<int> process_{0};
};

}  // namespace flopwatch::impl::io
