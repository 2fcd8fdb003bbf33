#include "runtime/job/membership.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "profile/bytes.hpp"
#include "runtime/boundary.hpp"
#include "runtime/job/exchange.hpp"
#include "runtime/job/name.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {

std::optional<Greeting> greet(Job& job, const std::function<Options()>& own_options) {
  std::string has_timeline;
  std::string name_and_options;
  std::string arguments;
  std::string petsc_options;
  // If the options cannot be read for lack of memory, this is the best guess.
  bool per_rank =
      environment_variable("FLOPWATCH_OPTIONS").find("-log_per_rank") != std::string_view::npos;
  guarded([&] {
    Problems for_init_to_tell;
    Options own = own_options();
    const Greeting mine{own.all(),
                        parse_options(process_arguments(), source::command_line, for_init_to_tell),
                        options_in_variable("PETSC_OPTIONS", source::petsc, for_init_to_tell)};
    own.set(mine.arguments);
    per_rank = own.flag("-log_per_rank");
    Options all;
    all.set(followed_by(mine.petsc_options, own.all()));
    has_timeline = all.flag("-log_timeline") ? "y" : "n";
    name_and_options = fresh_job_name() + '\n' + to_bytes(mine.options);
    arguments = to_bytes(mine.arguments);
    petsc_options = to_bytes(mine.petsc_options);
  });
  if (per_rank) return std::nullopt;

  job.connect();
  for (std::string* message : {&has_timeline, &name_and_options, &arguments, &petsc_options})
    *message = broadcast(job, std::move(*message));
  Greeting greeting{};
  greeting.has_timeline = has_timeline == "y";
  guarded([&] {
    greeting.job_name = name_and_options.substr(0, name_and_options.find('\n'));
    if (job.rank() == 0) return;
    greeting.options = options_from_bytes(name_and_options.substr(greeting.job_name.size() + 1));
    greeting.arguments = options_from_bytes(arguments);
    greeting.petsc_options = options_from_bytes(petsc_options);
  });
  return greeting;
}

void Membership::ask_launcher() {
  if (!place_) place_ = place_from_launcher();
  if (size() != 1) sign_warnings_as(rank());
}

void Membership::expect(bool (*bypass_test)()) {
  state_ = State::expected;
  was_bypassed_ = bypass_test;
}

void Membership::take_place_in(const Job& job) {
  place_ = {job.rank(), job.size()};
  joined_ = true;
  spawned_ = job.was_spawned();
  if (size() != 1) sign_warnings_as(rank());
}

void Membership::connect(Job& job, Greeting greeting) {
  state_ = State::connected;
  job_ = &job;
  from_root_ = std::move(greeting);
}

void Membership::part() { state_ = State::apart; }

void Membership::after_fork_in_child() {
  part();
  forked_ = true;
}

std::vector<Option> Membership::permitted(std::vector<Option> own) const {
  if (job() == nullptr || rank() == 0) return own;
  std::erase_if(own, [](const Option& option) {
    return std::count(options_that_communicate.begin(), options_that_communicate.end(),
                      option.name) > 0;
  });
  return own;
}

std::string Membership::own_suffix(bool per_rank) const {
  const bool is_whole_job = !place_ || (joined_ && size() == 1 && !per_rank);
  return (is_whole_job ? "" : '.' + std::to_string(rank())) + job_suffix();
}

std::string Membership::job_suffix() const {
  return forked_ || spawned_ ? ".pid" + std::to_string(getpid()) : "";
}

}  // namespace flopwatch::impl
