#include "features/sampling/sleep_sampler.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>

#include "profile/numbers.hpp"
#include "runtime/option_spec.hpp"

namespace flopwatch::impl::sampling {
namespace {

std::string file_of_main_thread(const char* name) {
  return "/proc/self/task/" + std::to_string(getpid()) + '/' + name;
}

// The line ends in the stack pointer and the program counter, or else says "running".
std::optional<Registers> registers_in(const std::string& line) {
  const Words words = split(line, ' ');
  if (words.size() < 3) return std::nullopt;
  const auto from_end = [&](std::size_t distance) {
    const std::string& word = words[words.size() - distance];
    Address number = 0;
    if (word.starts_with("0x")) std::from_chars(&word[2], word.data() + word.size(), number, 16);
    return number;
  };
  Registers registers{from_end(1)};
  registers.values[reg::stack_pointer] = from_end(2);
  return registers.pc != 0 ? std::optional{registers} : std::nullopt;  // not if it has ended
}

}  // namespace

SleepSampler::SleepSampler(const Recorder& main, const CodeMap& code,
                           const PythonInterpreter* python)
    : main_{main},
      thread_{getpid()},
      schedule_{file_of_main_thread("schedstat")},
      system_call_{file_of_main_thread("syscall")},
      unwinder_{code, python} {}

SleepSampler::Times SleepSampler::times() {
  const Words words = split(schedule_.text(), ' ');
  return {std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count(),
          cpu_time_of(thread_),
          words.size() > 1 ? number_from<Nanoseconds>(words[1]).value_or(0) : 0};
}

// If the thread has run meanwhile, what was read may be a mix of two stacks.
bool SleepSampler::read_stack() {
  const std::optional<Registers> registers = registers_in(system_call_.text());
  if (!registers) return false;
  std::array<RawFrame, max_frames> frames;
  const Nanoseconds before = cpu_time_of(thread_);
  const SampleContext context = context_of(main_);
  const std::span<RawFrame> filled = unwinder_.unwind(*registers, thread_, frames);
  if (before != last_.on_core || cpu_time_of(thread_) != before) return false;
  std::ranges::copy(filled, frames_.begin());
  sample_ = {context, {}, std::span{frames_}.first(filled.size())};
  return true;
}

// Time asleep goes to where the thread sleeps now, or did at the last look, or will at the next.
std::optional<Sample> SleepSampler::look(Nanoseconds period) {
  const Times before = std::exchange(last_, times());
  const Nanoseconds elapsed = last_.elapsed - before.elapsed;
  const Nanoseconds on_core = last_.on_core - before.on_core;
  const Nanoseconds asleep = elapsed - on_core - (last_.without_core - before.without_core);
  unplaced_ += asleep;
  // The kernel counts a wait for a core when it ends, so one that is under way looks like sleep.
  constexpr Nanoseconds turn_on_a_core = 4'000'000;
  sleeps_and_wakes_ = on_core > 0 && asleep > std::max(elapsed / 20, turn_on_a_core);

  const bool has_not_moved = is_asleep_ && on_core == 0;
  const bool stack_is_whole = !sample_.frames.empty() && sample_.frames.back().object != nullptr;
  const bool was_asleep = is_asleep_;
  const bool has_been_awake = on_core > 0 && unplaced_ < period / 10;
  is_asleep_ = (has_not_moved && stack_is_whole) || (!has_been_awake && read_stack());
  if (!(is_asleep_ || was_asleep) || unplaced_ <= 0) {
    // The rest was lost to a stopped job or a virtual machine's host.
    unplaced_ = std::clamp(unplaced_, -10 * period, 10 * period);
    return std::nullopt;
  }
  const auto nanoseconds = static_cast<double>(std::exchange(unplaced_, 0));
  const double periods = std::round(nanoseconds / static_cast<double>(period));
  if (has_not_moved) sample_.context.now = context_of(main_).now;
  sample_.time = {1e-9 * nanoseconds, 1e-9 * nanoseconds,
                  has_not_moved ? std::max(periods, 1.0) : 1};
  return sample_;
}

double SleepSampler::stretch() const {
  const auto on_core = static_cast<double>(last_.on_core - first_.on_core);
  const auto without_core = static_cast<double>(last_.without_core - first_.without_core);
  return on_core > 0 && without_core > 0 ? 1 + without_core / on_core : 1;
}

void SleepSampler::close_files() noexcept {
  schedule_.close();
  system_call_.close();
}

}  // namespace flopwatch::impl::sampling
