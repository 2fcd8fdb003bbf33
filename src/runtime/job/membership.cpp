#include "runtime/job/membership.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "profile/bytes.hpp"
#include "profile/numbers.hpp"
#include "runtime/boundary.hpp"
#include "runtime/core_options.hpp"
#include "runtime/feature.hpp"
#include "runtime/job/exchange.hpp"
#include "runtime/run_mode.hpp"
#include "system/futex_event.hpp"
#include "system/helper_thread.hpp"
#include "system/job_name.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {

namespace {

std::vector<Option> options_on_command_line() {
  Problems for_init_to_tell;
  return parse_options(process_arguments(), source::command_line, for_init_to_tell);
}

// The call that connects the ranks blocks, so another thread has to give the warning.
void connect_or_warn(Job& job) {
  constexpr std::chrono::seconds timeout{10};
  static constinit FutexEvent connected;
  const std::uint32_t seen = connected.count();
  const auto warn_if_late = [=] {
    if (!connected.wait(seen, FutexEvent::Clock::now() + timeout))
      warn("this rank is still waiting for the others. ",
           "This launcher does not tell which ranks have flopwatch. If only some do, give all of "
           "those -log_per_rank");
  };
  guarded([&] { start_helper_thread(warn_if_late); });
  job.connect();
  connected.notify();
}

}  // namespace

bool keeps_to_itself(const std::function<Options()>& own_options) {
  // If the options cannot be read for lack of memory, this is the best guess.
  const bool guess = environment_variable("FLOPWATCH_OPTIONS").find(option::per_rank.name) !=
                     std::string_view::npos;
  return guarded(guess, [&] {
    return Options{followed_by(own_options().all(), options_on_command_line())}[option::per_rank];
  });
}

RootConfig share_root_config(Job& job, bool are_all_present,
                             const std::function<Options()>& own_options) {
  // The first is short enough to arrive even without memory, since collective calls depend on it.
  std::string communicating;
  std::string names_and_options;  // each name ends in a NUL
  std::string arguments;
  std::string petsc_options;
  guarded([&] {
    Problems for_init_to_tell;
    const RootConfig mine{own_options().all(), options_on_command_line(),
                          options_in_variable("PETSC_OPTIONS", source::petsc, for_init_to_tell)};
    const Options all{followed_by(followed_by(mine.petsc_options, mine.options), mine.arguments)};
    decltype(mine.communicating_features) flags;
    for (std::size_t i = 0; i < features().size(); ++i) flags[i] = features()[i]->communicates(all);
    communicating = std::to_string(flags.to_ulong());
    names_and_options =
        fresh_job_name() + '\0' + std::string{run_mode::file()} + '\0' + to_bytes(mine.options);
    arguments = to_bytes(mine.arguments);
    petsc_options = to_bytes(mine.petsc_options);
  });

  are_all_present ? job.connect() : connect_or_warn(job);
  for (std::string* message : {&communicating, &names_and_options, &arguments, &petsc_options})
    *message = broadcast(job, std::move(*message));
  RootConfig config{};
  config.communicating_features = number_from<std::uint32_t>(communicating).value_or(0);
  guarded([&] {
    std::string_view rest = names_and_options;
    for (std::string* name : {&config.job_name, &config.file_of_run}) {
      *name = rest.substr(0, rest.find('\0'));
      rest = rest.substr(name->size() + 1);
    }
    if (job.rank() == 0) return;
    config.options = options_from_bytes(rest);
    config.arguments = options_from_bytes(arguments);
    config.petsc_options = options_from_bytes(petsc_options);
  });
  return config;
}

void Membership::ask_launcher() {
  if (!place_) place_ = place_from_launcher();
  if (size() != 1) sign_warnings_as(rank());
}

void Membership::expect(bool (*bypass_test)()) {
  state_ = State::expected;
  was_bypassed_ = bypass_test;
}

void Membership::take_place_in(Launch& job) {
  state_ = State::unmet;
  launch_ = &job;
  place_ = {job.rank(), job.size()};
  joined_ = true;
  spawned_ = job.was_spawned();
  own_name_.clear();
  if (size() != 1) sign_warnings_as(rank());
}

void Membership::connect(RootConfig config) {
  state_ = State::connected;
  from_root_ = std::move(config);
}

void Membership::part() { state_ = State::apart; }

void Membership::part_from_mixed_job(bool speaks_of_it) {
  part();
  mixed_ = true;
  speaks_of_it_ = speaks_of_it;
}

void Membership::leave() {
  part();
  launch_ = nullptr;
  part_ = nullptr;
}

void Membership::after_fork_in_child() {
  leave();
  forked_ = keeps_files_apart_ = true;
  own_name_.clear();
}

bool Membership::become_rank(bool keeps_files_apart) {
  if (!forked_ || joined_) return false;
  state_ = State::expected;
  forked_ = false;
  keeps_files_apart_ = keeps_files_apart;
  return true;
}

void Membership::choose_name() {
  if (!name().empty()) return;
  own_name_ = has_peers() && size() != 1
                  ? job_name_from_launcher(launch_ != nullptr ? launch_->identity() : "")
                  : fresh_job_name();
}

std::vector<Option> Membership::permitted(std::vector<Option> own) const {
  std::erase_if(own, [this](const Option& each) {
    const OptionSpec* const spec = option_named(each.name);
    return mixed_ ? spec == &option::sync
                  : job() != nullptr && rank() != 0 && spec->ranks_must_agree;
  });
  return own;
}

std::string Membership::own_suffix(bool per_rank) const {
  const bool is_whole_job = !place_ || (joined_ && size() == 1 && !per_rank);
  return (is_whole_job ? "" : '.' + std::to_string(rank())) + job_suffix();
}

std::string Membership::job_suffix() const {
  return keeps_files_apart_ || spawned_ ? ".pid" + std::to_string(getpid()) : "";
}

}  // namespace flopwatch::impl
