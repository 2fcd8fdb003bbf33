#include "runtime/runtime.hpp"

#include <pthread.h>

#include <algorithm>
#include <new>
#include <utility>

#include "handlers/journal_keeper.hpp"
#include "handlers/summary.hpp"
#include "reports/dump.hpp"
#include "runtime/boundary.hpp"
#include "runtime/gate.hpp"
#include "runtime/streams.hpp"
#include "runtime/this_thread.hpp"

// Open until the options have been read, so that the first call gets through and reads them.
int flopwatch_internal_gate =
    FLOPWATCH_INTERNAL_CALLS | FLOPWATCH_INTERNAL_WORK | flopwatch::impl::gate::unknown;

namespace flopwatch::impl {
namespace {

TickSource chosen_tick_source() {
  const std::string_view choice = environment_variable("FLOPWATCH_CLOCK");
  if (choice == "system") return TickSource::system();
  if (!choice.empty()) warn("FLOPWATCH_CLOCK was ignored: its only value is 'system'");
  return TickSource::best();
}

// Constructing early keeps a fork from catching another thread in the middle of it.
[[gnu::constructor]] void on_load() {
  guarded([] {
    note_closed_streams();
    Runtime::instance();
  });
}

// This runs after the program's static destructors and exit handlers, so their events count.
[[gnu::destructor(101)]] void on_unload() {
  if (HostGuard::in_force()) return warn("the program exited from inside flopwatch; no report");
  guarded([] { Runtime::instance().on_exit(); });
}

}  // namespace

Runtime& Runtime::instance() {
  static auto* const runtime = new Runtime;
  return *runtime;
}

Runtime::Runtime() : clock_{chosen_tick_source()} {
  static constexpr auto lock = [] {
    instance().mutex_.lock();
    instance().registry_.mutex.lock();
  };
  static constexpr auto unlock = [] {
    instance().registry_.mutex.unlock();
    instance().mutex_.unlock();
  };
  pthread_atfork(lock, unlock, [] {
    instance().after_fork_in_child();
    unlock();
  });
}

// The log's locks may be held by threads that the child does not have, so it is abandoned.
void Runtime::after_fork_in_child() {
  new (&log_) std::shared_ptr<Log>;
  this_thread::abandon_seat();
  started_ = true;
  membership_.after_fork_in_child();
  set_gate();
}

std::shared_ptr<Log> Runtime::log() {
  const std::lock_guard lock{mutex_};
  if (!started_) start_log();
  return log_;
}

void Runtime::update_gate() {
  const std::lock_guard lock{mutex_};
  set_gate();
}

void Runtime::set_gate() const { gate::set(log_ ? log_->gate() : 0); }

Status Runtime::start_log() {
  log_ = std::make_shared<Log>(registry_, clock_);
  started_ = true;
  membership_.ask_launcher();
  log_->set_speculating(membership_.state() == Membership::State::expected &&
                        membership_.rank() != 0);

  Problems problems;
  const auto first = uses_petsc_options_ ? petsc_options(problems) : std::vector<Option>{};
  const auto options =
      followed_by(first, options_in_variable("FLOPWATCH_OPTIONS", source::environment, problems));
  return configure(followed_by(options, membership_.from_root().options), std::move(problems));
}

Status Runtime::configure(const std::vector<Option>& options, Problems problems) {
  Problems own_problems;
  log_->take_options(options, membership_, problems, own_problems);
  set_gate();
  Status status = problems.empty() ? FLOPWATCH_OK : FLOPWATCH_BAD_ARGUMENT;
  const bool is_root = membership_.rank() == 0;
  if (!is_root) problems.clear();  // rank 0 speaks for all, who mostly have the same options

  const bool per_rank = log_->options().flag("-log_per_rank");
  const bool will_meet =
      membership_.job() != nullptr || membership_.state() == Membership::State::expected;
  if (per_rank || !will_meet) {
    log_->check_views(membership_.own_suffix(per_rank), own_problems);
  } else if (is_root) {
    log_->check_views("", own_problems);
  }
  if (!own_problems.empty()) status = FLOPWATCH_CANNOT_WRITE;
  problems.insert(problems.end(), own_problems.begin(), own_problems.end());
  for (const std::string& problem : problems) warn(problem);
  return status;
}

Status Runtime::init(const Words& arguments) {
  const std::lock_guard lock{mutex_};
  const Status from_start = log_ ? FLOPWATCH_OK : start_log();
  Problems problems;
  const auto options = parse_options(arguments, source::command_line, problems);
  return std::max(from_start, configure(followed_by(options, membership_.from_root().arguments),
                                        std::move(problems)));
}

Status Runtime::set_options(std::string_view text) {
  log();
  const std::lock_guard lock{mutex_};
  if (!log_) return FLOPWATCH_NOT_RECORDING;
  Problems problems;
  const auto options = parse_options(split_words(text, problems), source::code, problems);
  return configure(options, std::move(problems));
}

std::vector<Option> Runtime::petsc_options(Problems& problems) const {
  if (membership_.job() != nullptr && membership_.rank() != 0)
    return membership_.from_root().petsc_options;
  return options_in_variable("PETSC_OPTIONS", source::petsc, problems);
}

void Runtime::use_petsc_options() {
  const std::lock_guard lock{mutex_};
  if (std::exchange(uses_petsc_options_, true) || !log_) return;
  Problems problems;
  const auto options = followed_by(petsc_options(problems), log_->options().all());
  configure(options, std::move(problems));
}

Runtime::MakeHandler Runtime::handler_type(const std::string& name) {
  const std::lock_guard lock{mutex_};
  const auto type = handler_types_.find(name);
  return type != handler_types_.end() ? type->second : nullptr;
}

void Runtime::set_handler_type(const std::string& name, MakeHandler make) {
  const std::lock_guard lock{mutex_};
  handler_types_[name] = std::move(make);
}

Place Runtime::place() {
  const std::lock_guard lock{mutex_};
  return {membership_.rank(), membership_.size()};
}

void Runtime::barrier() {
  std::unique_lock lock{mutex_};
  Job* const job = membership_.job();
  lock.unlock();
  if (job != nullptr && job->is_open_to_this_thread()) job->barrier();
}

void Runtime::expect_job(bool (*was_bypassed)()) {
  const std::lock_guard lock{mutex_};
  membership_.expect(was_bypassed);
}

void Runtime::join_job(Job& job) {
  std::unique_lock lock{mutex_};
  membership_.take_place_in(job);
  if (!started_) start_log();
  const Options own = log_ ? log_->options() : Options{};
  lock.unlock();

  std::optional<Greeting> greeting = greet(job, own);

  lock.lock();
  if (greeting) {
    membership_.connect(job, std::move(*greeting));
  } else {
    membership_.part();
  }
  if (!log_) return;
  if (greeting && job.rank() != 0) log_->forget_options_that_communicate(membership_.from_root());
  configure(membership_.from_root().options, {});
  log_->set_speculating(false);
  set_gate();
}

void Runtime::leave_job() {
  guarded([this] { end_log(Occasion::leave); });
  const std::lock_guard lock{mutex_};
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
  end_log(Occasion::finish, early && !is_root);
}

Status Runtime::view(const std::function<Views(Problems&)>& views, bool whole_job,
                     const std::shared_ptr<Handler>& only) {
  const std::shared_ptr<Log> running = log();
  if (!running) return FLOPWATCH_NOT_RECORDING;
  const Delivery delivery = prepare_delivery(running.get(), whole_job, only);

  Status status = delivery.profile.ranks() > 0 ? FLOPWATCH_OK : FLOPWATCH_NOT_RECORDING;
  Views wanted;
  if (delivery.own_views_count() && status == FLOPWATCH_OK) {
    Problems problems;
    wanted = views(problems);
    for (const std::string& problem : problems) warn(problem);
    if (!problems.empty()) status = FLOPWATCH_BAD_ARGUMENT;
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

Status Runtime::end_log(Occasion occasion, bool files_only) {
  std::unique_lock lock{mutex_};
  if (!started_) start_log();
  const std::shared_ptr<Log> ending = std::exchange(log_, nullptr);
  if (!ending && occasion != Occasion::leave) return FLOPWATCH_OK;
  Views views = ending ? ending->views() : Views{};
  if (!views.empty() && membership_.rank() == 0 && membership_.was_bypassed()) {
    warn(
        "MPI was started without passing through flopwatch's MPI layer, so each rank reports by "
        "itself; link the program with the flags of the package flopwatch-mpi");
  }
  set_gate();
  lock.unlock();

  const Delivery delivery = prepare_delivery(ending.get(), true);
  Status status = FLOPWATCH_OK;
  if (ending) {
    status = guarded([&] { return write_dumps(*ending, delivery.profile, ending->dumps()); });
    guarded([&] { ending->handlers().destroy_all(false); });
    ending->logger().close();
  }
  if (files_only) std::erase_if(views, [](const View& view) { return view.file.empty(); });
  return std::max(status, delivery.deliver(views, occasion));
}

// A rank whose snapshot fails still has to meet the others, so that failure stops here.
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
    delivery.rank_budget = log->rank_budget();
    this_thread::catch_up(log->logger());
    Profile& profile = delivery.profile = log->snapshot(member.rank(), only);
    profile.run.job_size = member.size();
    profile.run.counts_mpi = member.has_joined() || profile.total[metric::mpi_calls].sum > 0;
  });
  return delivery;
}

}  // namespace flopwatch::impl
