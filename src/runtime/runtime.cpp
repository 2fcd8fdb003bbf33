// The runtime's start, and the options that its log gets.
#include "runtime/runtime.hpp"

#include <pthread.h>

#include <algorithm>
#include <new>
#include <utility>

#include "ports/gate.hpp"
#include "runtime/boundary.hpp"
#include "runtime/core_options.hpp"
#include "runtime/exit_hooks.hpp"
#include "runtime/exit_status.hpp"
#include "runtime/plain_program.hpp"
#include "runtime/run_mode.hpp"
#include "runtime/this_thread.hpp"
#include "system/helper_thread.hpp"
#include "system/spool.hpp"
#include "system/streams.hpp"
#include "system/timer_thread.hpp"

// Open until the options have been read, so that the first call gets through and reads them.
int flopwatch_internal_gate =
    FLOPWATCH_INTERNAL_CALLS | FLOPWATCH_INTERNAL_WORK | flopwatch::impl::gate::unknown;

namespace flopwatch::impl {
namespace {

TickSource chosen_tick_source() {
  const std::string_view choice = environment_variable("FLOPWATCH_CLOCK");
  if (choice == "system") return TickSource::system();
  if (choice == "processor") return TickSource::processor();
  if (!choice.empty()) warn("FLOPWATCH_CLOCK was ignored: its values are 'system' and 'processor'");
  return TickSource::best();
}

std::vector<Option> implied_options() {
  std::vector<Option> options;
  for (const Feature* feature : features())
    options = followed_by(options, feature->implied_options());
  return options;
}

// Constructing early keeps a fork from catching another thread in the middle of it.
[[gnu::constructor]] void on_load() {
  guarded([] {
    note_standard_streams(run_mode::is_on() ? Redirection::is_private : Redirection::is_followed);
    spool::adopt();
    Runtime::instance();
    features();
    if (has_several_copies_of_flopwatch())
      warn("a second libflopwatch was loaded, and keeps a log of its own; ",
           "open it as libflopwatch.so.0, not by its path");
  });
}

// This runs after the program's static destructors and exit handlers, so their events count.
[[gnu::destructor(101)]] void on_unload() {
  const bool has_real_log = (gate::get() & gate::unknown) == 0;
  if (!has_real_log && !plain_program::has_started()) return;
  if (may_hold_a_lock()) return abort_features({false, 0});
  guarded([=] {
    if (has_real_log || Runtime::instance().confirm_provisional_log())
      Runtime::instance().on_exit();
  });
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
  new (&session_) std::shared_ptr<Session>;
  new (&provisional_) std::shared_ptr<Session>;
  new (&shut_down_) std::shared_ptr<ShutDown>;
  this_thread::abandon_recorder();
  forget_helper_threads();
  timer_thread::forget_in_child();
  for (Feature* feature : features()) feature->after_fork();
  new (&roll_call_) std::mutex;
  started_ = true;
  run_mode::note_fork_in_child();
  membership_.after_fork_in_child();
  set_gate();
}

std::shared_ptr<Session> Runtime::session() {
  std::unique_lock lock{mutex_};
  if (started_) return session_;
  start_session();
  return unlock_and_start_features(lock);
}

std::shared_ptr<Session> Runtime::session_for_events() {
  if (std::shared_ptr<Session> running = session()) return running;
  const std::lock_guard lock{mutex_};
  return shut_down_ ? shut_down_->log() : nullptr;
}

std::shared_ptr<Session> Runtime::unlock_and_start_features(std::unique_lock<std::mutex>& lock) {
  std::shared_ptr<Session> running = session_;
  const Membership member = membership_;
  lock.unlock();
  drop_provisional_log();
  for (Feature* feature : features()) {
    if (running) feature->start(running, member);
  }
  update_gate();
  return running;
}

void Runtime::update_gate() {
  const std::lock_guard lock{mutex_};
  set_gate();
}

void Runtime::set_gate() const {
  const bool is_shutting_down = shut_down_ && shut_down_->log();
  gate::set(session_ ? session_->gate() : is_shutting_down ? gate::calls | gate::work : 0);
}

// While flopwatch is switched off there is no log, as after a finish.
Status Runtime::start_session() {
  if (is_switched_off()) {
    started_ = true;
    set_gate();
    return FLOPWATCH_OK;
  }
  if (const auto earlier = std::exchange(shut_down_, nullptr); earlier && earlier->log())
    earlier->log()->logger().close();
  set_standard_error_private(false);
  session_ = std::make_shared<Session>(registry_, clock_);
  started_ = true;
  membership_.ask_launcher();
  session_->set_speculating(membership_.will_meet() && membership_.job() == nullptr &&
                            membership_.rank() != 0);

  Problems problems;
  auto options = implied_options();
  if (uses_petsc_options_) options = followed_by(options, petsc_options(problems));
  auto given = options_in_variable("FLOPWATCH_OPTIONS", source::environment, problems);
  given = run_mode::prepare(*session_, std::move(given), membership_, problems);
  options = followed_by(options, membership_.permitted(std::move(given)));
  return configure(followed_by(options, membership_.from_root().options), std::move(problems));
}

Status Runtime::configure(const std::vector<Option>& options, Problems problems) {
  Problems own_problems;
  session_->take_options(options, membership_, problems, own_problems);
  set_gate();
  Status status = problems.empty() ? FLOPWATCH_OK : FLOPWATCH_BAD_ARGUMENT;
  const bool is_root = membership_.rank() == 0;
  if (!is_root) problems.clear();  // rank 0 speaks for all, who mostly have the same options

  const bool per_rank = session_->options()[option::per_rank];
  if (membership_.has_joined() || asks_for_a_report(session_->options()) ||
      !session_->views().empty()) {
    membership_.choose_name();
    exit_status::watch();
  }
  if (per_rank || !membership_.will_meet()) {
    session_->check_views(membership_.own_suffix(per_rank), own_problems);
  } else if (is_root) {
    session_->check_views(membership_.job_suffix(), own_problems);
  }
  if (!own_problems.empty()) status = FLOPWATCH_CANNOT_WRITE;
  problems.insert(problems.end(), own_problems.begin(), own_problems.end());
  for (const std::string& problem : problems) warn(problem);
  return status;
}

Status Runtime::init(const Words& arguments) {
  std::unique_lock lock{mutex_};
  const Status from_start = session_ ? FLOPWATCH_OK : start_session();
  if (!session_) return from_start;
  Problems problems;
  const auto options =
      membership_.permitted(parse_options(arguments, source::command_line, problems));
  const Status status =
      configure(followed_by(options, membership_.from_root().arguments), std::move(problems));
  unlock_and_start_features(lock);
  return std::max(from_start, status);
}

Status Runtime::set_options(std::string_view text) {
  session();
  std::unique_lock lock{mutex_};
  if (!session_) return FLOPWATCH_NOT_RECORDING;
  Problems problems;
  const auto options = parse_options(split_words(text, problems), source::code, problems);
  const Status status = configure(options, std::move(problems));
  unlock_and_start_features(lock);
  return status;
}

std::vector<Option> Runtime::petsc_options(Problems& problems) const {
  if (membership_.job() != nullptr && membership_.rank() != 0)
    return membership_.from_root().petsc_options;
  return options_in_variable("PETSC_OPTIONS", source::petsc, problems);
}

void Runtime::use_petsc_options() {
  std::unique_lock lock{mutex_};
  if (std::exchange(uses_petsc_options_, true) || !session_) return;
  Problems problems;
  std::vector<Option> given = session_->options().all();
  for (const Option& implied : implied_options()) std::erase(given, implied);
  const auto options = followed_by(petsc_options(problems), given);
  configure(options, std::move(problems));
  unlock_and_start_features(lock);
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

Membership Runtime::membership() {
  const std::lock_guard lock{mutex_};
  return membership_;
}

}  // namespace flopwatch::impl
