#include "features/timeline/writer.hpp"

#include <algorithm>
#include <utility>

#include "analysis/wording.hpp"
#include "features/timeline/clock_alignment.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"
#include "runtime/boundary.hpp"
#include "runtime/process.hpp"
#include "system/helper_thread.hpp"
#include "system/rank_files.hpp"
#include "system/self_deadlock.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

using timeline::NameKind;
using timeline::State;

std::filesystem::path free_path_for(const TimelineWriter::Place& place) {
  const std::string job = unused_job_name(place.folder, {place.job, place.rank}, timeline_ending);
  return rank_file(place.folder, {job, place.rank}, timeline_ending);
}

// A file server is to see about 1,000 small writes a second at most.
std::chrono::milliseconds time_between_flushes(std::int32_t job_size) {
  return std::chrono::milliseconds{std::max(job_size, 1000)};
}

}  // namespace

TimelineWriter::Place TimelineWriter::place() const {
  const std::lock_guard lock{mutex_};
  return place_;
}

void TimelineWriter::move_to(Place place) {
  const std::lock_guard lock{mutex_};
  place_ = std::move(place);
  wake_.notify();
}

bool TimelineWriter::start(std::shared_ptr<Timeline> timeline) {
  Run process;
  describe_process(process);
  identity_ = {1, process.program.substr(0, max_name_bytes), process.host,
               moment_at(timeline->start(), clock_), clock_.seconds_per_tick()};
  timeline_ = timeline;
  const std::error_code error = start_helper_thread([this, its = std::move(timeline)] {
    if (guarded([&] { run(*its); }) != FLOPWATCH_OK) has_failed_ = true;
    its->break_off();
    has_ended_ = true;
    headway_.notify();
  });
  if (error) warn_once("no thread could be started: " + error.message());
  if (!error) placing_.wait(0, FutexEvent::Clock::now() + std::chrono::seconds{1});
  return !error;
}

void TimelineWriter::add(const timeline::Alignment& alignment) {
  std::unique_lock lock{mutex_};
  waiting_chunks_ += timeline::chunk_of(alignment);
  wake_.notify();
  if (!has_ended_ || has_failed_ || is_withdrawn_) return;
  has_ended_ = false;
  const std::error_code error =
      start_helper_thread([this, chunks = std::exchange(waiting_chunks_, {})] {
        file_.append(chunks);
        file_.close();
        has_ended_ = true;
        headway_.notify();
      });
  lock.unlock();
  if (!error) wait_for_end(WriterChannel::timeout_in_seconds);
}

// If the program has already waited in vain, it does not do so again.
void TimelineWriter::finish(Ticks end) {
  end_ = end;
  state_ = State::finished;
  const std::shared_ptr<Timeline> timeline = timeline_.lock();
  if (!wait_for_end(timeline && timeline->is_broken() ? 1 : WriterChannel::timeout_in_seconds))
    warn_once("the file system does not answer");
}

void TimelineWriter::withdraw() {
  is_withdrawn_ = true;
  finish(clock_.now());
}

void TimelineWriter::note_abort() noexcept {
  state_ = State::aborted;
  wait_for_end(3);
}

bool TimelineWriter::wait_for_end(int timeout_in_seconds) noexcept {
  wake_.notify();
  for (;;) {
    const std::uint32_t count = headway_.count();
    if (has_ended_) return true;
    if (!headway_.wait(count, FutexEvent::Clock::now() + std::chrono::seconds{timeout_in_seconds}))
      return false;
  }
}

void TimelineWriter::run(Timeline& timeline) {
  for (auto due = FutexEvent::Clock::now(); !has_failed_;) {
    const std::uint32_t count = wake_.count();
    const bool is_due = FutexEvent::Clock::now() >= due;
    if (is_due) end_self_deadlock();
    if (is_due && only_helpers_are_left()) state_ = State::finished;
    const State state = state_;
    const bool is_last = state != State::running;

    timeline::Progress progress = timeline.progress();
    progress.state = state;
    progress.ticks = std::min(progress.ticks, end_.load());
    take_up_changes(timeline);
    write_records(timeline, is_due || is_last);
    if (timeline.is_broken()) check(timeline, make_error_code(std::errc::timed_out));
    if (is_last || (is_due && !timeline.has_reached_limit()))
      write_facts(timeline, timeline::chunk_of(progress));
    if (is_last) break;
    if (is_due) due = FutexEvent::Clock::now() + time_between_flushes(placed_->job_size);
    wake_.wait(count, due);
  }
  if (is_withdrawn_) return file_.remove();
  check(timeline, file_.close());
  if (!has_failed_ && placed_->speaks_for_all) say_what_was_lost(timeline);
}

void TimelineWriter::take_up_changes(Timeline& timeline) {
  std::unique_lock lock{mutex_};
  const std::string chunks = std::exchange(waiting_chunks_, {});
  const std::optional<Place> earlier = placed_;
  if (placed_ != place_) placed_ = place_;
  lock.unlock();

  if (earlier != placed_) {
    if (!earlier || earlier->job != placed_->job || earlier->rank != placed_->rank)
      check(timeline, file_.place_at(free_path_for(*placed_)));
    identity_.job_size = placed_->job_size;
    std::string facts =
        std::string{earlier ? "" : timeline::first_line} + timeline::chunk_of(identity_);
    if (!earlier) take_new_names([&](const std::string& chunk) { facts += chunk; });
    timeline.charge(facts.size());  // before records can take their room
    placing_.notify();
    if (!has_failed_) check(timeline, file_.append(facts));
  }
  if (!chunks.empty()) write_facts(timeline, chunks);
}

void TimelineWriter::write_records(Timeline& timeline, bool all) {
  timeline.drain(all, [&](std::uint32_t slot, std::string_view records) {
    take_new_names([&](const std::string& chunk) { write_facts(timeline, chunk); });
    const auto header = timeline::chunk_header(timeline::chunk::first_thread + slot, records);
    timeline.charge(header.size());
    if (!has_failed_) check(timeline, file_.append({header.data(), header.size()}, records));
  });
}

void TimelineWriter::take_new_names(const std::function<void(const std::string&)>& take_chunk) {
  const std::array<std::int32_t, timeline::name_kinds> known{
      registry_.events.size(), registry_.stages.size(),
      static_cast<std::int32_t>(metric_of(registry_.counters.size())), registry_.gauges.size()};
  for (std::size_t kind = 0; kind < known.size(); ++kind) {
    for (std::int32_t& next = names_written_[kind]; next < known[kind];) {
      timeline::MoreNames more{static_cast<NameKind>(kind), {}};
      for (std::size_t bytes = 0; next < known[kind] && bytes < timeline::largest_chunk / 2;) {
        const timeline::Name& name = more.names.emplace_back(name_of(more.of, next++));
        bytes += name.text.size() + name.detail.size() + 2 * timeline::longest_number;
      }
      take_chunk(timeline::chunk_of(std::move(more)));
    }
  }
}

timeline::Name TimelineWriter::name_of(NameKind kind, std::int32_t id) const {
  if (kind == NameKind::stage) return {registry_.stages[id].name, ""};
  if (kind == NameKind::gauge) return {registry_.gauges[id].name, ""};
  if (kind == NameKind::event) {
    const Names::Entry& event = registry_.events[id];
    return {event.name, event.group != no_id ? registry_.classes[event.group].name : ""};
  }
  if (position(id) < metric::first_counter)
    return {standard_metrics_[position(id)].name, standard_metrics_[position(id)].unit};
  const Names::Entry& counter = registry_.counters[id - CounterId{metric::first_counter}];
  return {counter.name, counter.unit};
}

void TimelineWriter::write_facts(Timeline& timeline, const std::string& chunk) {
  timeline.charge(chunk.size());
  if (!has_failed_) check(timeline, file_.append(chunk));
}

void TimelineWriter::check(Timeline& timeline, std::error_code error) {
  headway_.notify();
  if (!error || std::exchange(has_failed_, true)) return;
  timeline.break_off();
  warn_once(error == std::errc::no_space_on_device ? "the disk is full, or nearly so"
            : error == std::errc::timed_out        ? "the file system does not answer"
                                                   : error.message());
}

// The report and the converter tell of the other ranks.
void TimelineWriter::say_what_was_lost(const Timeline& timeline) {
  const timeline::Progress end = timeline.progress();
  if (timeline.has_reached_limit())
    warn(formatted("the timeline stopped at its limit of {} a rank, and dropped {} calls and {} "
                   "messages here",
                   say::bytes(static_cast<double>(timeline.size_limit())),
                   say::whole(end.dropped_calls), say::whole(end.dropped_messages)),
         "; raise -log_timeline_limit, or choose stages with -log_timeline_stages");
  const double seconds = static_cast<double>(end.ticks - timeline.start()) * end.seconds_per_tick;
  if (end.seconds_waited > std::max(0.1, 0.01 * seconds))
    warn("the program waited " + say::duration(end.seconds_waited) +
         " for its timeline to be written");
  for (const std::string& stage : timeline.stages_not_seen())
    warn("-log_timeline_stages names " + quote(stage) + ", but no such stage ran here");
}

void TimelineWriter::warn_once(const std::string& why) {
  const Place current = place();
  if (!current.speaks_for_all || has_warned_.exchange(true)) return;
  warn("cannot write the timeline in " + quote(current.folder.native()) + ": " + why,
       "; the program goes on, and what has been written stays");
}

}  // namespace flopwatch::impl
