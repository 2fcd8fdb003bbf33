#include "features/sampling/process_memory.hpp"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>

namespace flopwatch::impl::sampling {

// The process's own number would not do once its main thread has ended.
bool ProcessMemory::copy_from_process(Address from, std::span<std::byte> to) {
  const iovec local{to.data(), to.size()};
  const iovec remote{pointer_to<void>(from), to.size()};
  if (thread_ == 0) thread_ = syscall(SYS_gettid);
  return syscall(SYS_process_vm_readv, thread_, &local, 1L, &remote, 1L, 0L) == std::ssize(to);
}

bool ProcessMemory::copy(Address from, std::span<std::byte> to) {
  while (!to.empty()) {
    const std::size_t offset = from % block_size;
    const std::byte* const block = block_at(from - offset);
    if (block == nullptr) return false;
    const std::size_t size = std::min(to.size(), block_size - offset);
    std::copy_n(block + offset, size, to.data());
    to = to.subspan(size);
    from += size;
  }
  return true;
}

const std::byte* ProcessMemory::block_at(Address start) {
  for (std::size_t i = 0; i < blocks; ++i) {
    if (starts_[i] == start) return contents_[i].data();
  }
  latest_ = (latest_ + 1) % blocks;
  const bool is_there = source_ != nullptr ? source_(start, contents_[latest_])
                                           : copy_from_process(start, contents_[latest_]);
  starts_[latest_] = is_there ? start : no_block;
  return is_there ? contents_[latest_].data() : nullptr;
}

}  // namespace flopwatch::impl::sampling
