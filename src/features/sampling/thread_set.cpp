#include "features/sampling/thread_set.hpp"

#include <algorithm>
#include <cerrno>
#include <thread>

#include "runtime/this_thread.hpp"
#include "system/borrowed_signal.hpp"

namespace flopwatch::impl::sampling {
namespace {

constinit std::atomic<ThreadSet*> open_set{nullptr};
constinit std::atomic<int> users_of_open_set{0};

template <class Use>
void with_open_set(Use use) noexcept {
  const int hosts_errno = errno;
  ++users_of_open_set;
  if (ThreadSet* const set = open_set) use(*set);
  --users_of_open_set;
  errno = hosts_errno;
}

}  // namespace

void ThreadSet::on_signal(int /*signal*/, siginfo_t* info, void* interrupted) {
  const auto number = static_cast<std::size_t>(info->si_value.sival_int);
  if (info->si_code != SI_TIMER || number >= max_threads) return;
  with_open_set([&](ThreadSet& set) {
    ThreadSampler* const sampler = set.by_number_[number];
    if (sampler == nullptr) return;
    const Recorder* own =
        sampler->thread() == set.process_ ? &set.main_ : this_thread::recorder_for_signal_handler();
    if (own != nullptr && &own->logger() != &set.main_.logger()) own = nullptr;
    if (sampler->take_sample(*info, *static_cast<const ucontext_t*>(interrupted),
                             context_of(set.main_, own)))
      set.wake_.notify();
  });
}

void ThreadSet::stop_all_timers() noexcept {
  with_open_set([](const ThreadSet& set) {
    for (const ThreadSampler* sampler : set.by_number_) {
      if (sampler != nullptr) sampler->stop();
    }
  });
}

bool ThreadSet::open() {
  if (!borrowed_signal::borrow(on_signal, stop_all_timers)) return false;
  open_set = this;
  return true;
}

void ThreadSet::close() {
  if (open_set != this) return;
  borrowed_signal::give_back();
  open_set = nullptr;
  for (ThreadSampler& sampler : samplers_) sampler.detach();
  threads_.close();
  while (users_of_open_set > 0) std::this_thread::sleep_for(std::chrono::microseconds{100});
}

void ThreadSet::abandon_in_child() noexcept {
  open_set = nullptr;
  users_of_open_set = 0;
  borrowed_signal::give_back();
  threads_.close();
}

void ThreadSet::set_paused(bool is_paused) {
  if (std::exchange(is_paused_, is_paused) == is_paused) return;
  for (ThreadSampler& sampler : samplers_) is_paused ? sampler.stop() : start(sampler);
}

// The program may take the signal back at any moment.
void ThreadSet::start(ThreadSampler& sampler) {
  if (is_paused_ || !borrowed_signal::is_borrowed()) return;
  sampler.start(period_, std::uniform_int_distribution<Nanoseconds>{1, period_}(random_));
  if (!borrowed_signal::is_borrowed()) sampler.stop();
}

bool ThreadSet::update() {
  std::vector<pid_t> alive = threads_.numbered_entries();
  if (alive.empty()) return false;
  std::ranges::sort(alive);
  std::vector<pid_t> known;
  for (ThreadSampler& sampler : samplers_) {
    if (!std::ranges::binary_search(alive, sampler.thread())) sampler.detach();
    known.push_back(sampler.thread());
  }
  std::ranges::sort(known);
  bool has_added = false;
  for (const pid_t thread : alive) {
    if (std::ranges::binary_search(known, thread)) continue;
    // A thread gets its timer once it has shown that it is not one of the many that only wait.
    if (thread == process_ || cpu_time_of(thread) > period_ / 20) has_added |= add(thread);
  }
  return has_added;
}

bool ThreadSet::add(pid_t thread) {
  const auto unused = std::ranges::find(samplers_, 0, &ThreadSampler::thread);
  const auto number = static_cast<std::size_t>(unused - samplers_.begin());
  if (number == max_threads) return false;
  if (number == samplers_.size()) by_number_[number] = &samplers_.emplace_back(code_, python_);
  if (!samplers_[number].attach(thread, static_cast<int>(number))) return false;
  start(samplers_[number]);
  return true;
}

bool ThreadSet::has_met_new_code() {
  bool any = false;
  for (ThreadSampler& sampler : samplers_) any |= sampler.has_met_new_code();
  return any;
}

Nanoseconds ThreadSet::greatest_cost() const {
  Nanoseconds most = 0;
  for (const ThreadSampler& sampler : samplers_) most = std::max(most, sampler.own_cost());
  return most;
}

}  // namespace flopwatch::impl::sampling
