#include "record/clock.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <limits>
#include <string_view>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace flopwatch::impl {
namespace {

// Over this long the rate is known to a few parts in a million. It is then kept, so that finished
// events show the same time in every later report.
constexpr std::int64_t nanoseconds_to_settle = 10'000'000;

std::int64_t system_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * std::int64_t{1'000'000'000} + now.tv_nsec;
}

#if defined(__x86_64__)
bool tsc_has_constant_rate() {
  std::array<unsigned, 4> registers{};
  auto& [eax, ebx, ecx, edx] = registers;
  return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) != 0 && (edx & (1U << 8)) != 0;
}

// The kernel uses the TSC only after it has seen that all sockets agree.
bool kernel_uses_tsc() {
  const int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                        O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  std::array<char, 16> text{};
  const bool got = ::read(file, text.data(), text.size() - 1) > 0;
  close(file);
  return got && std::string_view{text.data()} == "tsc\n";
}
#endif

}  // namespace

TickSource TickSource::best() {
#if defined(__x86_64__)
  return tsc_has_constant_rate() && kernel_uses_tsc() ? TickSource{nullptr, "invariant TSC"}
                                                      : system();
#else
  return processor();
#endif
}

TickSource TickSource::processor() {
#if defined(__x86_64__)
  return {nullptr, "TSC"};
#elif defined(__aarch64__)
  std::uint64_t hertz = 0;
  asm("mrs %0, cntfrq_el0" : "=r"(hertz));
  if (hertz != 0) return {nullptr, "cntvct_el0", 1 / static_cast<double>(hertz)};
#endif
  return system();
}

TickSource TickSource::system() {
  return {system_nanoseconds, "clock_gettime(CLOCK_MONOTONIC)", 1e-9};
}

Clock::Clock(TickSource source) : source_{source}, settled_rate_{source.seconds_per_tick} {
  birth_ = read_both();
}

double Clock::seconds_per_tick() const {
  double settled = settled_rate_.load();
  if (settled != 0) return settled;

  const Reading now = read_both();
  const double rate = rate_until(now);
  if (now.nanoseconds - birth_.nanoseconds < nanoseconds_to_settle) return rate;
  return settled_rate_.compare_exchange_strong(settled, rate) ? rate : settled;
}

double Clock::mean_seconds_per_tick() const {
  return source_.seconds_per_tick != 0 ? source_.seconds_per_tick : rate_until(read_both());
}

double Clock::rate_until(const Reading& now) const {
  const auto ticks = static_cast<double>(elapsed(birth_.ticks, now.ticks));
  return ticks > 0 ? 1e-9 * static_cast<double>(now.nanoseconds - birth_.nanoseconds) / ticks : 0;
}

// Keeps the tightest of a few tries, since any one can be interrupted.
Clock::Reading Clock::read_both() const {
  Reading best;
  Ticks tightest = std::numeric_limits<Ticks>::max();
  for (int attempt = 0; attempt < 4; ++attempt) {
    const Ticks before = now();
    const std::int64_t nanoseconds = system_nanoseconds();
    const Ticks width = elapsed(before, now());
    if (width < tightest) {
      tightest = width;
      best = {before + width / 2, nanoseconds};
    }
  }
  return best;
}

}  // namespace flopwatch::impl
