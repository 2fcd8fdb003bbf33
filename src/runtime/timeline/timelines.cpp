#include "runtime/timeline/timelines.hpp"

#include <atomic>
#include <list>
#include <mutex>
#include <optional>

#include "runtime/boundary.hpp"
#include "runtime/job/name.hpp"
#include "runtime/timeline/clock_alignment.hpp"
#include "runtime/timeline/writer.hpp"
#include "system/processes.hpp"

namespace flopwatch::impl::timelines {
namespace {

// Never destroyed, since a signal handler or a stalled thread may be using a writer.
struct Shared {
  std::mutex mutex;
  std::list<TimelineWriter> writers;
  std::atomic<TimelineWriter*> writer{nullptr};
  std::weak_ptr<Log> log;
  HandlerId handler = no_id;
  std::optional<timeline::Alignment> first_alignment;
  Shared* in_parent = nullptr;  // abandoned at a fork
};

constinit std::atomic<Shared*> the_shared{nullptr};

Shared& shared() {
  static const bool made = (the_shared = new Shared) != nullptr;
  static_cast<void>(made);
  return *the_shared;
}

std::string this_host(const Clock& clock) {
  return file_in_proc("sys/kernel/random/boot_id") + clock.source().name;
}

// With no end, the file is withdrawn.
void stop_writing(Shared& state, std::optional<Ticks> end) {
  if (state.writer == nullptr) return;
  if (const auto log = state.log.lock()) log->handlers().stop(state.handler);
  if (end) {
    state.writer.load()->finish(*end);
  } else {
    state.writer.load()->withdraw();
  }
  state.writer = nullptr;
}

TimelineWriter::Place place_of(const TimelineSettings& settings, const Membership& member,
                               std::string job_so_far) {
  return {settings.folder, member.has_joined() ? member.name() : std::move(job_so_far),
          member.rank(), member.size(), member.rank() == settings.first_rank()};
}

void start_writing(Shared& state, const std::shared_ptr<Log>& log, TimelineWriter::Place place,
                   const auto& configure) {
  Logger& logger = log->logger();
  TimelineWriter& writer = state.writers.emplace_back(logger.registry(), logger.clock());
  const auto timeline = std::make_shared<Timeline>(logger, writer.bell());
  configure(*timeline);
  writer.move_to(std::move(place));
  if (state.first_alignment) writer.add(*state.first_alignment);
  if (!writer.start(timeline)) return;
  state.writer = &writer;
  state.log = log;
  state.handler = log->handlers().add(timeline, Timeline::type);
  log->handlers().start(state.handler);
}

}  // namespace

void follow_options(const std::shared_ptr<Log>& log, const Membership& member) {
  const TimelineSettings settings = log->timeline_settings();
  if (settings.folder.empty() && the_shared == nullptr) return;
  Shared& state = shared();
  const std::lock_guard lock{state.mutex};
  if (TimelineWriter* const writer = state.writer; writer != nullptr) {
    if (writer->place().folder != settings.folder) stop_writing(state, log->logger().clock().now());
    if (!settings.records(member.rank())) stop_writing(state, std::nullopt);
  }
  if (!settings.records(member.rank()) || log->logger().closed()) return;

  const auto configure = [&](Timeline& timeline) {
    timeline.set_size_limit(settings.size_limit_in(member.size()));
    timeline.choose_stages(settings.stages);
    timeline.switch_on(settings.is_on);
  };
  if (TimelineWriter* const writer = state.writer) {
    writer->move_to(place_of(settings, member, writer->place().job));
    if (const auto timeline = log->handlers().get(state.handler))
      configure(static_cast<Timeline&>(*timeline));
  } else {
    const std::string job = member.has_peers() ? job_name_from_launcher() : fresh_job_name();
    start_writing(state, log, place_of(settings, member, job), configure);
  }
}

void end(Ticks at) {
  if (the_shared == nullptr) return;
  Shared& state = shared();
  const std::lock_guard lock{state.mutex};
  stop_writing(state, at);
}

void align(Job& job, const Clock& clock) {
  const auto host = guarded(std::uint64_t{0}, [&] { return digest_of(this_host(clock)); });
  const auto alignment = align_clocks(job, clock, host);
  if (!alignment) return;
  Shared& state = shared();
  const std::lock_guard lock{state.mutex};
  if (!state.first_alignment) state.first_alignment = alignment;
  for (TimelineWriter& writer : state.writers) writer.add(*alignment);
}

void about_to_abort() noexcept {
  Shared* const state = the_shared;
  if (TimelineWriter* const writer = state != nullptr ? state->writer.load() : nullptr)
    writer->note_abort();
}

void after_fork_in_child() {
  if (Shared* const parents = the_shared) {
    the_shared = new Shared;
    the_shared.load()->in_parent = parents;
  }
}

}  // namespace flopwatch::impl::timelines
