#include "features/io/file_counter.hpp"

#include "runtime/process.hpp"
#include "runtime/this_thread.hpp"

namespace flopwatch::impl::io {
namespace {

static_assert(metric::read_bytes == metric::reads + 1 &&
              metric::written_bytes == metric::writes + 1);

const Node& stage_of(const Node& innermost) {
  const Node* node = &innermost;
  while (!node->label.sets_stage() && node->parent != nullptr) node = node->parent;
  return *node;
}

}  // namespace

const Recorder* FileCounter::recorder_of_this_thread() const noexcept {
  if (started_as_main_thread()) return &main_;
  const Recorder* const bound = this_thread::recorder_for_signal_handler();
  return bound != nullptr && &bound->logger() == &logger_ ? bound : nullptr;
}

void FileCounter::count(const Recorder* thread, FileTable::Handle file, const FileCall& call,
                        Ticks ticks) noexcept {
  files_.count(file, call, ticks, thread == &main_);
  const bool is_owner = thread != nullptr;
  NodeTallies::Entry& tally =
      tallies_.of(is_owner ? thread->tree().innermost() : stage_of(main_.tree().innermost()));
  if (is_owner) tally.add(metric::io_time, static_cast<std::uint64_t>(ticks));
  if (!call.moves_bytes()) return;
  const MetricId calls = call.kind == FileCall::Kind::read ? metric::reads : metric::writes;
  tally.add(calls, 1, is_owner);
  tally.add(calls + 1, call.bytes, is_owner);
}

Subscriptions FileCounter::subscribe(Recorder& thread) {
  Subscriptions wanted;
  wanted.mpi_file_calls = {
      [this, &thread](const FileCall& call, std::string_view path, Ticks entered, Ticks now) {
        count(&thread, files_.reach(path), call, elapsed(entered, now));
        tallies_.of(thread.tree().innermost())
            .add(metric::mpi_io_time, static_cast<std::uint64_t>(elapsed(entered, now)));
      }};
  return wanted;
}

void FileCounter::contribute(Profile& profile, Rank rank) const {
  for (MetricId id = metric::io_time; id <= metric::written_bytes; ++id)
    profile.metrics[id].known = true;
  const double seconds_per_tick = logger_.clock().seconds_per_tick();
  profile.files = files_.uses(rank, seconds_per_tick);
  if (timing_.untimed_calls() == 0 || profile.ranks() == 0) return;
  profile.total.add(
      {{metric::untimed_file_calls, static_cast<double>(timing_.untimed_calls())},
       {metric::io_time_error, rounded_to_nanoseconds(timing_.error() * seconds_per_tick)}});
}

}  // namespace flopwatch::impl::io
