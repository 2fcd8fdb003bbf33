#include "features/sampling/sampler.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <tuple>

#include "features/sampling/attribution.hpp"
#include "features/sampling/safety.hpp"
#include "features/sampling/symbols.hpp"
#include "runtime/boundary.hpp"
#include "system/borrowed_signal.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl::sampling {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds slow_tick = 50'000'000;

Nanoseconds time_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

Nanoseconds time_of_other_threads() {
  return time_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_time_of(getpid());
}

// A program that polls is in and out of MPI all the time, but stays in one place.
SampleContext without_poll(SampleContext context) {
  if (context.mpi != nullptr && !is_mpi_poll(context.mpi->name)) return context;
  const Node* const node = context.node->label.is_mpi() ? context.node->parent : context.node;
  return {node};
}

bool is_same_place(const SampleContext& a, const SampleContext& b) {
  if (a.node == nullptr || b.node == nullptr) return false;
  const auto place = [](const SampleContext& context) {
    return std::tuple{context.node, context.entered, context.mpi};
  };
  return place(without_poll(a)) == place(without_poll(b));
}

}  // namespace

Sampler::Sampler(Logger& logger, const Settings& settings)
    : main_{logger.main_thread()},
      settings_{settings},
      period_{static_cast<Nanoseconds>(1e9 / settings.rate)},
      builder_{logger.registry(),
               {symbols_at, [this](const RawFrame& frame) { return python_->read_code(frame); },
                is_unoptimised}} {}

void Sampler::start(const std::shared_ptr<Sampler>& self) {
  const std::lock_guard lock{mutex_};
  const std::string obstacle = try_to_start(self);
  if (!obstacle.empty()) return end(obstacle);
  has_started_ = is_running_ = true;
  other_threads_time_before_ = time_of_other_threads();
  childrens_seconds_before_ = cpu_seconds(RUSAGE_CHILDREN);
  threads_.update();
  if (python_ && !python_->is_supported())
    remarks_.emplace_back(
        "Python's own functions are shown only for CPython 3.11 to 3.14, with the GIL.");
}

std::string Sampler::try_to_start(const std::shared_ptr<Sampler>& self) {
  if (std::string obstacle = obstacle_to_sampling(); !obstacle.empty()) return obstacle;
  const std::string mappings = mappings_.text();
  if (mappings.empty()) return "/proc/self/maps cannot be read";
  code_.update(mappings);
  if (!settings_.allows_cuda && code_.has_loaded(CodeObject::Role::cuda))
    return std::string{reason::cuda};
  if (!threads_.open()) return std::string{reason::signal_is_taken};
  const std::error_code error = timer_thread::add([self](bool is_last) {
    const auto next =
        is_last ? std::nullopt
                : guarded(std::optional<Clock::time_point>{}, [&] { return self->take_turn(); });
    if (!next) guarded([&] { self->stop(); });
    return next;
  });
  return error ? "no thread could be started: " + error.message() : "";
}

void Sampler::stop() {
  const std::lock_guard lock{mutex_};
  end(is_running_ && !borrowed_signal::is_borrowed() ? reason::signal_is_taken : "");
}

void Sampler::end(std::string_view reason) {
  if (is_running_) other_threads_time_ = time_of_other_threads() - other_threads_time_before_;
  const bool was_running = std::exchange(is_running_, false);
  threads_.close();
  timer_thread::wake_event().notify();
  const auto last = was_running ? sleeps_.look(period_) : std::nullopt;
  sleeps_.close_files();
  mappings_.close();
  if (last) take(*last);
  if (reason.empty()) return;
  remarks_.push_back(
      (has_started_ ? "Sampling stopped early, since " : "Call stacks were not sampled, since ") +
      std::string{reason} + '.');
}

void Sampler::set_paused(bool is_paused) {
  const std::lock_guard lock{mutex_};
  if (is_running_) threads_.set_paused(is_paused);
}

void Sampler::abandon_in_child() noexcept {
  threads_.abandon_in_child();
  sleeps_.close_files();
  mappings_.close();
}

// The jitter keeps it from falling into step with a program that sleeps regularly.
std::optional<Sampler::Clock::time_point> Sampler::take_turn() {
  const std::lock_guard lock{mutex_};
  if (!is_running_) return std::nullopt;
  const bool is_first = !helpers_time_before_;
  if (is_first) helpers_time_before_ = time_on(CLOCK_THREAD_CPUTIME_ID);
  const Nanoseconds interval = is_first ? std::min(period_, slow_tick) : tick();
  helpers_time_ = time_on(CLOCK_THREAD_CPUTIME_ID) - *helpers_time_before_;
  return Clock::now() + std::chrono::nanoseconds{std::uniform_int_distribution<Nanoseconds>{
                            interval / 2, interval * 3 / 2}(random_)};
}

// Returns the time until the next. Brief threads and sleeps need a look in each period. While
// there are none, the looks get rarer, since each takes the program's core and caches.
Nanoseconds Sampler::tick() {
  if (!borrowed_signal::is_still_borrowed()) return end(reason::signal_is_taken), 0;
  threads_.drain([this](const Sample& sample) { take(sample); });
  if (const auto sample = sleeps_.look(period_)) take(*sample);
  update_code();
  if (!is_running_) return 0;
  const bool is_changing = update_threads() || sleeps_.sleeps_and_wakes();
  calm_ticks_ = is_changing ? 0 : std::min(calm_ticks_ + 1, 2 * ticks_at_a_pace);
  if (calm_ticks_ < ticks_at_a_pace) return std::min(period_, slow_tick);
  return calm_ticks_ < 2 * ticks_at_a_pace ? slow_tick : 2 * slow_tick;
}

// Returns whether there are new ones. None can need a timer unless other threads have run.
bool Sampler::update_threads() {
  const Nanoseconds of_others = time_of_other_threads() - helpers_time_;
  if (of_others - others_time_at_update_ < period_ / 20) return false;
  others_time_at_update_ = of_others;
  return threads_.update();
}

void Sampler::take(const Sample& sample) {
  builder_.add(sample);
  if (!sample.context.is_main_thread) return;
  main_seconds_ += sample.time.seconds;
  latest_time_ = Clock::now();
  if (!is_same_place(latest_.context, sample.context)) arrival_time_ = latest_time_;
  latest_frames_.assign(sample.frames.begin(), sample.frames.end());
  latest_ = {sample.context, {}, latest_frames_};
}

// It gets a thousandth of the time, and a fixed amount for the libraries that a program starts
// with.
void Sampler::update_code() {
  needs_new_code_ |= threads_.has_met_new_code();
  needs_new_code_ |= sleeps_.has_met_new_code();
  const Clock::time_point now = Clock::now();
  if (!needs_new_code_ || code_budget_spent_until_ > now + 50s) return;
  needs_new_code_ = false;
  const Nanoseconds before = time_on(CLOCK_THREAD_CPUTIME_ID);
  if (const std::string mappings = mappings_.text(); !mappings.empty()) code_.update(mappings);
  code_budget_spent_until_ =
      std::max(code_budget_spent_until_, now) +
      1000 * std::chrono::nanoseconds{time_on(CLOCK_THREAD_CPUTIME_ID) - before};
  if (!settings_.allows_cuda && code_.has_loaded(CodeObject::Role::cuda)) end(reason::cuda);
}

// Such as threads that were too brief, or that block the signal.
void Sampler::add_unsampled_threads(Stacks& stacks) const {
  const Nanoseconds all =
      is_running_ ? time_of_other_threads() - other_threads_time_before_ : other_threads_time_;
  const std::vector<bool> of_others = stacks.are_of_other_threads();
  double rest = 1e-9 * static_cast<double>(all - helpers_time_);
  for (std::size_t i = 0; i < stacks.nodes.size(); ++i)
    rest -= of_others[i] ? stacks.nodes[i].own.seconds : 0;
  if (rest < 10 / settings_.rate) return;
  StackIndex index{stacks};
  index.time_of(index.node(no_position, index.scope(scope::other_threads()))).seconds += rest;
}

// The stack of a thread that is only passing through is a matter of chance.
bool Sampler::stays_in_latest_sample() const {
  const Clock::time_point now = Clock::now();
  return is_same_place(latest_.context, context_of(main_)) && latest_time_ >= arrival_time_ + 1s &&
         now <= latest_time_ + 1s + 10 * std::chrono::nanoseconds{period_};
}

Stacks Sampler::leading_stacks() {
  constexpr double fewest_seconds = 0.25;
  constexpr std::size_t most_nodes = 256;
  const std::lock_guard lock{mutex_};
  threads_.drain([this](const Sample& sample) { take(sample); });
  if (main_seconds_ < fewest_seconds) return {};
  Stacks stacks = builder_.stacks();
  stacks.ranks = 1;
  stacks.rate = settings_.rate;
  stacks.timed.clear();
  limit_stacks(stacks, most_nodes);
  return stacks;
}

void Sampler::add_to(Profile& profile, Rank rank) {
  const std::lock_guard lock{mutex_};
  Stacks& stacks = profile.stacks;
  if (has_started_) {
    threads_.drain([this](const Sample& sample) { take(sample); });
    stacks = builder_.stacks();
    stacks.ranks = 1;
    stacks.rate = settings_.rate;
    stacks = fitted_to_tree(std::move(stacks), profile, sleeps_.stretch());
    add_unsampled_threads(stacks);
    note_own_times(stacks, rank);
    const Values total = profile.total.sums();
    if (total[metric::mpi_calls] > 0)
      profile.roles =
          roles_of_rank(stacks, rank, std::max(total[metric::time] - total[metric::mpi_time], 0.0));
    limit_stacks(stacks);
    if (is_running_ && stays_in_latest_sample()) stacks.current = builder_.describe(latest_);
    Values cost;
    cost.set(metric::overhead,
             1e-9 * static_cast<double>(threads_.greatest_cost() + helpers_time_));
    if (profile.ranks() > 0) profile.total.add(cost);
  }
  stacks.remarks = remarks_;
  if (has_started_ && cpu_seconds(RUSAGE_CHILDREN) - childrens_seconds_before_ >
                          std::max(0.2, profile.total[metric::time].sum / 5))
    stacks.remarks.emplace_back(
        "Child processes did a large part of the work, and are not in these samples.");
}

}  // namespace flopwatch::impl::sampling
