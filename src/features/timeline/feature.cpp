// -log_timeline: when a log's timeline starts and ends, and when the ranks align their clocks.
#include <flopwatch/flopwatch.h>

#include <atomic>
#include <list>
#include <mutex>
#include <optional>

#include "features/timeline/clock_alignment.hpp"
#include "features/timeline/settings.hpp"
#include "features/timeline/writer.hpp"
#include "runtime/feature.hpp"
#include "runtime/request.hpp"
#include "system/job_name.hpp"
#include "system/processes.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

struct TimelineSwitch {
  bool is_on = true;
};

// Never destroyed, since a signal handler or a stalled thread may be using a writer.
struct Shared {
  std::mutex mutex;
  std::list<TimelineWriter> writers;
  std::atomic<TimelineWriter*> writer{nullptr};
  std::weak_ptr<Session> session;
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
  if (const auto session = state.session.lock()) session->handlers().stop(state.handler);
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

void start_writing(Shared& state, const std::shared_ptr<Session>& session,
                   TimelineWriter::Place place, const auto& configure) {
  Logger& logger = session->logger();
  TimelineWriter& writer = state.writers.emplace_back(logger.registry(), logger.clock());
  const auto timeline = std::make_shared<Timeline>(logger, writer.wake_event());
  configure(*timeline);
  writer.move_to(std::move(place));
  if (state.first_alignment) writer.add(*state.first_alignment);
  if (!writer.start(timeline)) return;
  state.writer = &writer;
  state.session = session;
  state.handler = session->handlers().add(timeline, Timeline::type);
  session->handlers().start(state.handler);
}

void follow_timeline_options(const std::shared_ptr<Session>& session, const Membership& member) {
  const TimelineSettings settings{session->options()};
  if (settings.folder.empty() && the_shared == nullptr) return;
  Shared& state = shared();
  const std::lock_guard lock{state.mutex};
  if (TimelineWriter* const writer = state.writer; writer != nullptr) {
    if (writer->place().folder != settings.folder)
      stop_writing(state, session->logger().clock().now());
    if (!settings.records(member.rank())) stop_writing(state, std::nullopt);
  }
  if (!settings.records(member.rank()) || session->logger().closed()) return;

  const auto configure = [&](Timeline& timeline) {
    timeline.set_size_limit(settings.size_limit_in(member.size()));
    timeline.choose_stages(settings.stages);
    session->with_state<TimelineSwitch>(
        [&](TimelineSwitch& its) { timeline.switch_on(its.is_on); });
  };
  if (TimelineWriter* const writer = state.writer) {
    writer->move_to(place_of(settings, member, writer->place().job));
    if (const auto timeline = session->handlers().get(state.handler))
      configure(static_cast<Timeline&>(*timeline));
  } else {
    const std::string job = member.has_peers() ? job_name_from_launcher() : fresh_job_name();
    start_writing(state, session, place_of(settings, member, job), configure);
  }
}

// It also adds to the files that have been written.
void align(Job& job, const Clock& clock) {
  const auto host = guarded(std::uint64_t{0}, [&] { return digest_of(this_host(clock)); });
  const auto alignment = align_clocks(job, clock, host);
  if (!alignment) return;
  Shared& state = shared();
  const std::lock_guard lock{state.mutex};
  if (!state.first_alignment) state.first_alignment = alignment;
  for (TimelineWriter& writer : state.writers) writer.add(*alignment);
}

class TimelineFeature final : public Feature {
  OptionSpecs options() const override { return TimelineSettings::options(); }

  void configure(Session& /*log*/, Configuration& configuration) override {
    if (TimelineSettings{configuration.options}.records(configuration.member.rank()))
      configuration.gate |= gate::transfers;
  }
  void start(const std::shared_ptr<Session>& session, const Membership& member) override {
    follow_timeline_options(session, member);
  }

  bool communicates(const Options& options) const override {
    return !TimelineSettings{options}.folder.empty();
  }
  void join_job(Job& job, const Clock& clock) override { align(job, clock); }
  void leave_job(const Membership& /*member*/, Job* job, const Clock& clock) override {
    if (job != nullptr) align(*job, clock);
  }

  void stop(const SessionEnd& end) override {
    if (end.member.rank() != 0 || end.member.size() == 0) return;
    const std::string why = TimelineSettings{end.session->options()}.why_idle_in(end.member.size());
    if (!why.empty()) warn(why);
  }
  void finish(const SessionEnd& end) override {
    if (the_shared == nullptr) return;
    const std::lock_guard lock{shared().mutex};
    stop_writing(shared(), end.time);
  }

  void abort(Abort /*how*/) noexcept override {
    Shared* const state = the_shared;
    if (TimelineWriter* const writer = state != nullptr ? state->writer.load() : nullptr)
      writer->note_abort();
  }

  void after_fork() override {
    if (Shared* const parents = the_shared) {
      the_shared = new Shared;
      the_shared.load()->in_parent = parents;
    }
  }
};

}  // namespace

FLOPWATCH_DEFINE_FEATURE(timeline, TimelineFeature);

}  // namespace flopwatch::impl

flopwatch_status flopwatch_timeline_set_active(int active) {
  using namespace flopwatch::impl;
  return Request::perform(__func__, [&](const Request& request) {
    request.session().with_state<TimelineSwitch>([&](TimelineSwitch& its) {
      its.is_on = active != 0;
      if (const auto timeline = request.session().handlers().standard<Timeline>())
        timeline->switch_on(its.is_on);
    });
  });
}
