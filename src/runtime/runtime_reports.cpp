// The runtime's reports, in mid-run and at the finish. Whatever fails on the way to a meeting of
// the ranks is caught there, since the others would wait.
#include <algorithm>
#include <utility>

#include "handlers/journal_keeper.hpp"
#include "handlers/summary.hpp"
#include "reports/dump.hpp"
#include "runtime/boundary.hpp"
#include "runtime/live/live.hpp"
#include "runtime/runtime.hpp"
#include "runtime/this_thread.hpp"
#include "runtime/timeline/timelines.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

void explain_what_is_missing(const Log& log, const Membership& member) {
  if (!log.views().empty() && member.was_bypassed()) {
    warn(
        "MPI was started without passing through flopwatch's MPI layer, so each rank reports by "
        "itself; link the program with the flags of the package flopwatch-mpi, or in Python call "
        "flopwatch.init() on all ranks");
  }
  if (member.size() == 0) return;
  if (const auto why = log.timeline_settings().why_idle_in(member.size()); !why.empty()) warn(why);
}

}  // namespace

void Runtime::leave_job() {
  guarded([this] { end_log(Occasion::leave); });
  std::unique_lock lock{mutex_};
  Job* const aligned = membership_.from_root().has_timeline ? membership_.job() : nullptr;
  lock.unlock();
  if (aligned != nullptr) guarded([&] { timelines::align(*aligned, clock_); });
  guarded([this] { forwarding_.leave_job(membership()); });
  lock.lock();
  membership_.part();
}

// When a job fails, a report from each rank would bury the program's own message.
void Runtime::on_exit() {
  std::unique_lock lock{mutex_};
  if (!log_) return;
  const bool early = membership_.job() != nullptr && membership_.size() > 1;
  const bool is_root = membership_.rank() == 0;
  if (membership_.job() != nullptr) membership_.part();
  if (early && is_root && !log_->views().empty()) {
    warn("this rank exits before MPI_Finalize, so it reports only on itself");
  }
  lock.unlock();
  end_log(Occasion::finish, early);
}

Status Runtime::view(const std::function<Views(Problems&)>& views, bool whole_job,
                     const std::shared_ptr<Handler>& only) {
  std::shared_ptr<Log> running;
  if (guarded([&] { running = log(); }) == FLOPWATCH_OK && !running) return FLOPWATCH_NOT_RECORDING;
  const Delivery delivery = prepare_delivery(running.get(), whole_job, only);

  Status status = delivery.profile.ranks() > 0 ? FLOPWATCH_OK : FLOPWATCH_NOT_RECORDING;
  Views wanted;
  if (delivery.own_views_count() && status == FLOPWATCH_OK) {
    status = guarded([&] {
      Problems problems;
      wanted = views(problems);
      for (const std::string& problem : problems) warn(problem);
      return problems.empty() ? FLOPWATCH_OK : FLOPWATCH_BAD_ARGUMENT;
    });
  }
  return std::max(status, delivery.deliver(wanted, Occasion::view));
}

Status Runtime::dump(const Views& views) {
  const std::shared_ptr<Log> running = log();
  if (!running) return FLOPWATCH_NOT_RECORDING;
  return write_dumps(*running, prepare_delivery(running.get(), false).profile, views);
}

Status Runtime::write_dumps(const Log& log, const Profile& own, const Views& views) {
  if (views.empty()) return FLOPWATCH_OK;
  if (own.ranks() == 0) return FLOPWATCH_NOT_RECORDING;
  std::unique_lock lock{mutex_};
  const std::string suffix = membership_.rank_suffix();
  lock.unlock();
  const auto keeper = log.handlers().standard<JournalKeeper>();
  return write_report(views.front(), dump_report(own, keeper ? keeper->journal() : Journal{}),
                      suffix);
}

Status Runtime::end_log(Occasion occasion, bool is_early) {
  std::unique_lock lock{mutex_};
  if (!started_) guarded([this] { start_log(); });
  const std::shared_ptr<Log> ending = std::exchange(log_, nullptr);
  if (!ending && occasion != Occasion::leave) return FLOPWATCH_OK;
  Views views;
  if (ending)
    guarded([&] {
      views = ending->views();
      if (membership_.rank() == 0) explain_what_is_missing(*ending, membership_);
    });
  const bool files_only = is_early && membership_.rank() != 0;
  set_gate();
  lock.unlock();

  if (ending)
    guarded([&] {
      this_thread::catch_up(ending->logger());
      ending->wait_for_gpu();
      live::end(is_early ? Ending::exit : Ending::finished);
    });
  const Ticks end = clock_.now();
  const Delivery delivery = prepare_delivery(ending.get(), true);
  Status status = FLOPWATCH_OK;
  if (ending) {
    guarded([=] { timelines::end(end); });
    status = guarded([&] { return write_dumps(*ending, delivery.profile, ending->dumps()); });
    guarded([&] { ending->handlers().destroy_all(false); });
    guarded([&] { ending->logger().close(); });
  }
  if (files_only) std::erase_if(views, [](const View& view) { return view.file.empty(); });
  return std::max(status, delivery.deliver(views, occasion));
}

Delivery Runtime::prepare_delivery(const Log* log, bool whole_job,
                                   const std::shared_ptr<Handler>& only) {
  std::unique_lock lock{mutex_};
  Delivery delivery{{}, whole_job ? membership_.job() : nullptr, {}};
  if (log == nullptr) return delivery;
  if (delivery.job != nullptr && !delivery.job->is_open_to_this_thread()) {
    if (log->handlers().standard<Summary>())
      warn("MPI may not be called from this thread, so the report covers only this rank");
    delivery.job = nullptr;
  }
  guarded([&] {
    const Membership member = membership_;
    lock.unlock();
    delivery.per_rank = log->options().flag("-log_per_rank");
    delivery.own_suffix = member.own_suffix(delivery.per_rank);
    delivery.job_suffix = member.job_suffix();
    delivery.rank_budget = log->rank_budget();
    this_thread::catch_up(log->logger());
    log->wait_for_gpu();
    Run process;
    describe_process(process);
    process.job_size = member.size();
    process.counts_mpi = member.has_joined();
    delivery.profile = log->snapshot(member.rank(), process, only);
  });
  return delivery;
}

}  // namespace flopwatch::impl
