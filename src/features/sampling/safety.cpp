#include "features/sampling/safety.hpp"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <utility>

#include "features/sampling/process_memory.hpp"
#include "features/sampling/registers.hpp"
#include "system/borrowed_signal.hpp"

namespace flopwatch::impl::sampling {
namespace {

// The first with CONFIG_POSIX_CPU_TIMERS_TASK_WORK.
#if defined(__aarch64__)
constexpr std::pair first_safe_kernel{5, 16};
#else
constexpr std::pair first_safe_kernel{5, 9};
#endif

}  // namespace

bool has_safe_timers(std::string_view release) {
  std::pair version{0, 0};
  const char* const end = release.data() + release.size();
  const char* const point = std::from_chars(release.data(), end, version.first).ptr;
  if (point != end) std::from_chars(point + 1, end, version.second);
  return version >= first_safe_kernel;
}

// The kernel's frame holds the processor's registers, which differ in size.
bool is_too_small_for_handler(const stack_t& stack) {
  constexpr unsigned long size_of_kernels_frame = 51;  // AT_MINSIGSTKSZ, from Linux 5.14
  const int hosts_errno = errno;
  const unsigned long frame = getauxval(size_of_kernels_frame);
  errno = hosts_errno;
  return (stack.ss_flags & SS_DISABLE) == 0 && stack.ss_size < std::max(frame, 4096UL) + 3072;
}

std::string obstacle_to_sampling() {
  if (!knows_processor) return "flopwatch cannot unwind stacks on this kind of processor";
  utsname system{};
  uname(&system);
  if (!has_safe_timers(system.release))
    return "before Linux " + std::to_string(first_safe_kernel.first) + '.' +
           std::to_string(first_safe_kernel.second) +
           " a timer's signal can interrupt the program's system calls";
  if (!ProcessMemory{}.read<char>(address_in(&system)))
    return "this system forbids process_vm_readv, with which stacks are read safely";
  if (stack_t stack{}; sigaltstack(nullptr, &stack) == 0 && is_too_small_for_handler(stack))
    return std::string{reason::signal_is_taken};
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return sigismember(&blocked, borrowed_signal::number) == 1
             ? "the program blocks the signal SIGURG"
             : "";
}

}  // namespace flopwatch::impl::sampling
