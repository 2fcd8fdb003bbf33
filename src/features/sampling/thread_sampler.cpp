// The timers are made by system calls, since the C library names neither another thread's clock nor
// the kernel's number for a timer.
#include "features/sampling/thread_sampler.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "record/logger.hpp"
#include "system/borrowed_signal.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl::sampling {
namespace {

constexpr Nanoseconds second = 1'000'000'000;

}  // namespace

Nanoseconds cpu_time_of(pid_t thread) noexcept {
  timespec time{};
  syscall(SYS_clock_gettime, cpu_clock_of(thread), &time);
  return time.tv_sec * second + time.tv_nsec;
}

SampleContext context_of(const Recorder& main) noexcept {
  const Node& node = main.tree().innermost();
  return {&node, node.start.get(), main.mpi_function(), true, main.logger().clock().now()};
}

SampleContext context_of(const Recorder& main, const Recorder* own) noexcept {
  const bool has_own_event = own != nullptr && own->tree().innermost().parent != nullptr;
  SampleContext context = context_of(has_own_event ? *own : main);
  context.mpi = own != nullptr ? own->mpi_function() : nullptr;
  context.is_main_thread = own == &main;
  return context;
}

bool ThreadSampler::attach(pid_t thread, int number) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = borrowed_signal::number;
  event.sigev_value.sival_int = number;
  event._sigev_un._tid = thread;
  int timer = -1;
  if (syscall(SYS_timer_create, cpu_clock_of(thread), &event, &timer) != 0) return false;
  thread_ = thread;
  timer_ = timer;
  return true;
}

void ThreadSampler::detach() {
  if (const int timer = timer_.exchange(-1); timer >= 0) syscall(SYS_timer_delete, timer);
  thread_ = 0;
}

// The first sample counts for a whole period, which makes up for the time after the last.
void ThreadSampler::start(Nanoseconds period, Nanoseconds delay) {
  sampled_until_ = cpu_time_of(thread_) + delay - period;
  set_timer(period, delay);
}

void ThreadSampler::stop() const noexcept { set_timer(0, 0); }

void ThreadSampler::set_timer(Nanoseconds period, Nanoseconds delay) const noexcept {
  const itimerspec setting{{period / second, period % second}, {delay / second, delay % second}};
  if (const int timer = timer_; timer >= 0) syscall(SYS_timer_settime, timer, 0, &setting, nullptr);
}

// A sample stands for the time since the last, which may include one long system call.
bool ThreadSampler::take_sample(const siginfo_t& signal, const ucontext_t& interrupted,
                                const SampleContext& context) noexcept {
  constexpr Nanoseconds cost_of_delivery = 5000;
  if (signal.si_timerid != timer_ || taken_ - drained_ == slots_.size()) return false;
  const Nanoseconds now = cpu_time_of(thread_);
  const double seconds = static_cast<double>(now - sampled_until_.exchange(now)) / second;
  Slot& slot = slots_[taken_ % slots_.size()];
  slot.sample = {context,
                 {std::max(seconds, 0.0), 0, 1},
                 unwinder_.unwind(registers_in(interrupted), thread_, slot.frames)};
  ++taken_;
  own_cost_ += cpu_time_of(thread_) - now + cost_of_delivery;
  const bool needs_new_map = unwinder_.has_met_new_code();
  return (needs_new_map && !has_met_new_code_.exchange(true)) ||
         taken_ - drained_ == slots_.size() - 2;
}

}  // namespace flopwatch::impl::sampling
