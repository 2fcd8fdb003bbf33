#include "runtime/runtime.hpp"

#include <flopwatch/flopwatch.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <new>
#include <utility>

#include "profile/bytes.hpp"
#include "runtime/boundary.hpp"
#include "runtime/streams.hpp"
#include "runtime/this_thread.hpp"

// Open until the options have been read, so that the first call gets through and reads them.
int flopwatch_internal_gate = 1;

namespace flopwatch::impl {
namespace {

TickSource chosen_tick_source() {
  const std::string_view choice = environment_variable("FLOPWATCH_CLOCK");
  if (choice == "system") return TickSource::system();
  if (!choice.empty()) warn("FLOPWATCH_CLOCK was ignored: its only value is 'system'");
  return TickSource::best();
}

std::vector<Option> options_on_command_line() {
  Problems for_init_to_tell;
  return parse_options(process_arguments(), source::command_line, for_init_to_tell);
}

// Constructing early keeps a fork from catching another thread in the middle of it.
[[gnu::constructor]] void on_load() {
  guarded([] { Runtime::instance(); });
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
  started_ = forked_ = true;
  job_ = nullptr;
  job_was_bypassed_ = nullptr;
  update_gate();
}

std::shared_ptr<Log> Runtime::log() {
  const std::lock_guard lock{mutex_};
  running_log();
  return log_;
}

bool Runtime::log_has_started() {
  const std::lock_guard lock{mutex_};
  return started_;
}

Log* Runtime::running_log() {
  if (!started_) start_log();
  return log_.get();
}

Status Runtime::start_log() {
  log_ = std::make_shared<Log>(registry_, clock_);
  started_ = true;
  if (!place_) place_ = place_from_launcher();
  if (place_ && place_->size != 1) sign_warnings_as(rank());
  log_->set_speculating(job_was_bypassed_ != nullptr && rank() != 0);

  Problems problems;
  const Words words = split_words(environment_variable("FLOPWATCH_OPTIONS"), problems);
  std::vector<Option> options = parse_options(words, source::environment, problems);
  options.insert(options.end(), root_options_.begin(), root_options_.end());
  return configure(options, std::move(problems));
}

Status Runtime::configure(const std::vector<Option>& options, Problems problems) {
  log_->take_options(options, problems);
  update_gate();
  Status status = problems.empty() ? FLOPWATCH_OK : FLOPWATCH_BAD_ARGUMENT;
  if (rank() != 0) problems.clear();  // rank 0 speaks for all, who mostly have the same options

  const std::size_t earlier = problems.size();
  if (!is_part_of_one_report(*log_)) {
    log_->check_views(own_suffix(log_->options().flag("-log_per_rank")), problems);
  } else if (rank() == 0) {
    log_->check_views("", problems);
  }
  if (problems.size() > earlier) status = FLOPWATCH_CANNOT_WRITE;
  for (const std::string& problem : problems) warn(problem);
  return status;
}

void Runtime::update_gate() {
  __atomic_store_n(&flopwatch_internal_gate, log_ && log_->is_recording() ? 1 : 0,
                   __ATOMIC_RELAXED);
}

bool Runtime::is_part_of_one_report(const Log& log) const {
  return (job_ != nullptr || job_was_bypassed_ != nullptr) && !log.options().flag("-log_per_rank");
}

// Keeps the files of different processes apart.
std::string Runtime::own_suffix(bool per_rank) const {
  const bool is_whole_job = !place_ || (joined_ && place_->size == 1 && !per_rank);
  return (is_whole_job ? "" : '.' + std::to_string(rank())) +
         (forked_ ? ".pid" + std::to_string(getpid()) : "");
}

Status Runtime::init(const Words& arguments) {
  const std::lock_guard lock{mutex_};
  const Status from_start = log_ ? FLOPWATCH_OK : start_log();
  Problems problems;
  std::vector<Option> options = parse_options(arguments, source::command_line, problems);
  options.insert(options.end(), root_arguments_.begin(), root_arguments_.end());
  return std::max(from_start, configure(options, std::move(problems)));
}

Status Runtime::set_options(std::string_view text) {
  const std::lock_guard lock{mutex_};
  if (running_log() == nullptr) return FLOPWATCH_NOT_RECORDING;
  Problems problems;
  const auto options = parse_options(split_words(text, problems), source::code, problems);
  return configure(options, std::move(problems));
}

Status Runtime::start_summary() {
  const std::lock_guard lock{mutex_};
  if (running_log() == nullptr) return FLOPWATCH_NOT_RECORDING;
  log_->start_summary();
  update_gate();
  return FLOPWATCH_OK;
}

void Runtime::expect_job(bool (*was_bypassed)()) {
  const std::lock_guard lock{mutex_};
  job_was_bypassed_ = was_bypassed;
}

void Runtime::join_job(Job& job) {
  std::unique_lock lock{mutex_};
  place_ = {job.rank(), job.size()};
  if (job.size() > 1) sign_warnings_as(job.rank());
  joined_ = true;
  Options own = running_log() != nullptr ? log_->options() : Options{};
  lock.unlock();

  // The program may take its command line only later, and that call does not communicate.
  const std::vector<Option> options = own.all();
  const std::vector<Option> arguments = options_on_command_line();
  own.set(arguments);
  const bool communicates = !own.flag("-log_per_rank");
  std::string root_options;
  std::string root_arguments;
  if (communicates) {
    job.connect();
    root_options = broadcast(job, to_bytes(options));
    root_arguments = broadcast(job, to_bytes(arguments));
  }

  lock.lock();
  job_was_bypassed_ = nullptr;
  if (communicates) job_ = &job;
  if (communicates && job.rank() != 0) {
    root_options_ = options_from_bytes(root_options);
    root_arguments_ = options_from_bytes(root_arguments);
  }
  if (!log_) return;
  configure(root_options_, {});
  log_->set_speculating(false);
  update_gate();
}

void Runtime::leave_job() {
  struct Disconnect {
    Runtime& runtime;
    ~Disconnect() {
      const std::lock_guard lock{runtime.mutex_};
      runtime.job_ = nullptr;
    }
  } const disconnect{*this};
  end_log(Occasion::leave);
}

void Runtime::on_exit() {
  {
    const std::lock_guard lock{mutex_};
    if (!log_) return;
    if (std::exchange(job_, nullptr) != nullptr && place_->size > 1 && !log_->views().empty()) {
      warn("this rank exits before MPI_Finalize, so it reports only on itself");
    }
  }
  end_log(Occasion::finish);
}

Status Runtime::view(std::string_view spec, bool whole_job) {
  std::unique_lock lock{mutex_};
  if (running_log() == nullptr) return FLOPWATCH_NOT_RECORDING;
  Delivery delivery = prepare_delivery(log_.get());
  if (!whole_job) delivery.job = nullptr;
  const bool writes = delivery.job == nullptr || delivery.per_rank || rank() == 0;
  lock.unlock();

  Status status = delivery.profile.ranks() > 0 ? FLOPWATCH_OK : FLOPWATCH_NOT_RECORDING;
  Views views;
  if (writes && status == FLOPWATCH_OK) {
    Problems problems;
    views = parse_views({"the view", std::string{spec}, std::string{source::code}}, problems);
    for (const std::string& problem : problems) warn(problem);
    if (!problems.empty()) status = FLOPWATCH_BAD_ARGUMENT;
  }
  return std::max(status, deliver(delivery, views, Occasion::view));
}

Status Runtime::end_log(Occasion occasion) {
  std::unique_lock lock{mutex_};
  if (running_log() == nullptr && occasion != Occasion::leave) return FLOPWATCH_OK;
  const std::shared_ptr<Log> log = std::exchange(log_, nullptr);
  const Delivery delivery = prepare_delivery(log.get());
  const Views views = log ? log->views() : Views{};
  if (log) log->logger().close();
  update_gate();
  if (!views.empty() && rank() == 0 && job_was_bypassed_ != nullptr && job_was_bypassed_()) {
    warn(
        "MPI was started without passing through flopwatch's MPI layer, so each rank reports by "
        "itself; link the program with the flags of the package flopwatch-mpi");
  }
  lock.unlock();
  return deliver(delivery, views, occasion);
}

// A rank whose snapshot fails still has to meet the others, so that failure stops here.
Runtime::Delivery Runtime::prepare_delivery(const Log* log) const {
  Delivery delivery{{}, job_, {}};
  if (log == nullptr) return delivery;
  guarded([&] {
    delivery.per_rank = log->options().flag("-log_per_rank");
    delivery.own_suffix = own_suffix(delivery.per_rank);
    this_thread::catch_up(*log);
    delivery.profile = log->snapshot(rank());
    delivery.profile.run.job_size = place_ ? place_->size : 1;
    delivery.profile.run.counts_mpi = joined_ || delivery.profile.total[metric::mpi_calls].sum > 0;
  });
  return delivery;
}

// A rank writes by itself whatever rank 0 does not gather, so that nothing asked for is lost.
Status Runtime::deliver(const Delivery& delivery, const Views& views, Occasion occasion) {
  std::optional<Profile> merged;
  Status status = FLOPWATCH_OK;
  if (delivery.job != nullptr) {
    const bool wanted = !views.empty() && !delivery.per_rank;
    status = guarded([&] { merged = meet(*delivery.job, occasion, delivery.profile, wanted); });
  }
  if (merged && delivery.job->rank() != 0) return status;
  if (merged && merged->ranks() > 0) return write_views(views, *merged, "");
  if (delivery.profile.ranks() == 0) return status;
  return std::max(status, write_views(views, delivery.profile, delivery.own_suffix));
}

}  // namespace flopwatch::impl
