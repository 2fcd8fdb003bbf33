// The runtime's reports, in mid-run and at the finish. Whatever fails on the way to a meeting of
// the ranks is caught there, since the others would wait.
#include <algorithm>
#include <utility>

#include "handlers/summary.hpp"
#include "runtime/boundary.hpp"
#include "runtime/core_options.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/runtime.hpp"
#include "runtime/this_thread.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

void explain_what_is_missing(const Session& session, const Membership& member) {
  if (!session.views().empty() && member.was_bypassed()) {
    warn(
        "MPI was started without passing through flopwatch's MPI layer, so each rank reports by "
        "itself; link the program with the flags of the package flopwatch-mpi, or in Python call "
        "flopwatch.init() on all ranks");
  }
}

void tell_features(void (Feature::*hook)(const SessionEnd&), const SessionEnd& end) {
  for (Feature* feature : features()) guarded([&] { (feature->*hook)(end); });
}

// All that a rank does by itself, once its last figures have been taken.
Status close_session(SessionEnd& end, const Delivery& delivery) {
  if (delivery.profile().ranks() > 0) {
    end.own = delivery.own;
    end.own->run.exit_status = exit_status::known();
  }
  end.is_of_a_part = delivery.is_confined;
  tell_features(&Feature::finish, end);
  const Status status = guarded([&] {
    return write_files_of_features(*end.session, delivery.profile(), end.member.rank_suffix());
  });
  guarded([&] { end.session->handlers().destroy_all(false); });
  guarded([&] { end.session->logger().close(); });
  return status;
}

// When a job fails, a report from each rank would bury the program's own message. Its snapshots
// take the place of the profile of `flopwatch run`.
void leave_out_for_early_exit(Views& views, Rank rank) {
  std::erase_if(
      views, [=](const View& view) { return view.is_of_run || (view.file.empty() && rank != 0); });
  if (rank == 0 && !views.empty())
    warn("this rank exits before MPI_Finalize, so it reports only on itself");
}

// Collective. Any rank may yet fail, and so needs to know where the profile is. It also keeps the
// ranks from dropping their snapshots before the report is safe.
void share_saved_profiles(Job& job, const Paths& saved, const Membership& member) {
  std::string names;
  guarded([&] {
    for (const auto& path : saved) names += path.native() + '\0';
  });
  names = broadcast(job, std::move(names));
  if (job.rank() == 0 || names.empty()) return;
  names.pop_back();
  const Words paths = split(names, '\0');
  exit_status::add_to({paths.begin(), paths.end()}, member.name(), false);
}

}  // namespace

void Runtime::leave_job() {
  guarded([this] { meet_ranks(RollCall::at_report); });
  std::unique_lock lock{mutex_};
  membership_.confine_to(nullptr);
  Job* const job = membership_.job();
  const auto communicating = membership_.from_root().communicating_features;
  lock.unlock();
  guarded([this] { end_session(Occasion::leave); });
  Membership member;
  guarded([&] { member = membership(); });
  for (std::size_t i = 0; i < features().size(); ++i)
    guarded([&] { features()[i]->leave_job(member, communicating[i] ? job : nullptr, clock_); });
  lock.lock();
  membership_.leave();
}

void Runtime::begin_shut_down() {
  const std::lock_guard lock{mutex_};
  if (!shut_down_ || shut_down_->log()) return;
  shut_down_->begin(registry_, clock_);
  set_gate();
}

Status Runtime::finish() {
  if (!membership().is_confined() && (gate::get() & gate::asked_for) != 0)
    meet_ranks(RollCall::at_report);
  return end_session(Occasion::finish);
}

void Runtime::on_exit() {
  std::unique_lock lock{mutex_};
  if (const auto shut_down = shut_down_) {
    lock.unlock();
    return shut_down->add_to_saved_profile();
  }
  if (!session_) return;
  const bool is_early = membership_.is_in_job();
  if (is_early) membership_.leave();
  lock.unlock();
  end_session(Occasion::finish, is_early);
}

Status Runtime::view(const std::function<Views(Problems&)>& views, bool whole_job,
                     const std::shared_ptr<Handler>& only) {
  std::shared_ptr<Session> running;
  if (guarded([&] { running = session(); }) == FLOPWATCH_OK && !running)
    return status_without_a_log();
  if (whole_job) guarded([this] { meet_ranks(RollCall::at_report); });
  Delivery delivery = prepare_delivery(running.get(), whole_job, only);

  Status status = delivery.profile().ranks() > 0 ? FLOPWATCH_OK : FLOPWATCH_NOT_RECORDING;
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

Status Runtime::end_session(Occasion occasion, bool is_early) {
  drop_provisional_log();
  std::unique_lock lock{mutex_};
  if (!started_) guarded([this] { start_session(); });
  const std::shared_ptr<Session> ending = std::exchange(session_, nullptr);
  if (!ending && occasion != Occasion::leave) return FLOPWATCH_OK;
  Views views;
  Membership member;
  guarded([&] {
    member = membership_;
    if (!ending) return;
    views = ending->views();
    if (member.rank() == 0) explain_what_is_missing(*ending, member);
  });
  set_gate();
  lock.unlock();

  SessionEnd end{ending, member, views, is_early};
  if (ending) {
    guarded([&] {
      this_thread::catch_up(ending->logger());
      ending->flush();
    });
    tell_features(&Feature::stop, end);
  }
  end.time = clock_.now();
  Delivery delivery = prepare_delivery(ending.get(), true);
  const Status closing = ending ? close_session(end, delivery) : FLOPWATCH_OK;
  const bool leaves_others = is_early && member.size() > 1;
  if (leaves_others) guarded([&] { leave_out_for_early_exit(views, member.rank()); });
  const Status status =
      std::max(closing, guarded([&] { return delivery.deliver(views, occasion); }));

  guarded([&] {
    exit_status::add_to(delivery.saved, delivery.profile().run.job, true);
    saved_.insert(saved_.end(), delivery.saved.begin(), delivery.saved.end());
  });
  if (occasion == Occasion::leave && delivery.job != nullptr)
    guarded([&] { share_saved_profiles(*delivery.job, saved_, member); });
  end.was_merged = delivery.job != nullptr;
  if (ending) tell_features(&Feature::after_reports, end);
  lock.lock();
  membership_.confine_to(nullptr);
  if (occasion == Occasion::leave && delivery.of_whole_job && !delivery.saved.empty() && !session_)
    guarded(
        [&] { shut_down_ = std::make_shared<ShutDown>(delivery.of_whole_job, delivery.saved); });
  return status;
}

Delivery Runtime::prepare_delivery(const Session* session, bool whole_job,
                                   const std::shared_ptr<Handler>& only) {
  std::unique_lock lock{mutex_};
  Delivery delivery{{}, whole_job ? membership_.reporting_job() : nullptr, {}};
  delivery.is_confined = whole_job && membership_.is_confined();
  delivery.preparation.run = [this, session](Job& job, Profile& own) {
    for (Feature* feature : features()) feature->before_merge(job, session, clock_, own);
  };
  if (session == nullptr) return delivery;
  if (delivery.job != nullptr && !delivery.job->is_open_to_this_thread()) {
    if (session->handlers().standard<Summary>())
      warn("MPI may not be called from this thread, so the report covers only this rank");
    delivery.job = nullptr;
  }
  guarded([&] {
    const Membership member = membership_;
    lock.unlock();
    const Options options = session->options();
    delivery.per_rank = options[option::per_rank];
    delivery.own_suffix = member.own_suffix(delivery.per_rank);
    delivery.job_suffix = member.job_suffix();
    delivery.preparation.is_wanted =
        !delivery.is_confined && std::ranges::any_of(features(), [=](const Feature* feature) {
          return feature->communicates_before_merge(*session);
        });
    if (const auto budget = options.given(option::rank_budget))
      delivery.budget = Budget::of_cells(static_cast<std::uint64_t>(*budget));
    this_thread::catch_up(session->logger());
    session->flush();
    Run process;
    describe_process(process);
    process.job = member.name();
    const bool is_of_part = delivery.is_confined && delivery.job != nullptr;
    process.job_size = is_of_part ? delivery.job->size() : member.size();
    process.counts_mpi = member.has_joined();
    delivery.own = std::make_shared<Profile>(
        session->snapshot(is_of_part ? delivery.job->rank() : member.rank(), process, only));
  });
  return delivery;
}

}  // namespace flopwatch::impl
