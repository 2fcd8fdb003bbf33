#include "runtime/membership.hpp"

#include <unistd.h>

#include <utility>

#include <algorithm>

#include "profile/bytes.hpp"
#include "runtime/exchange.hpp"
#include "runtime/job_name.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {

std::optional<Greeting> greet(Job& job, Options own) {
  Problems for_init_to_tell;
  const Greeting mine{own.all(),
                      parse_options(process_arguments(), source::command_line, for_init_to_tell),
                      options_in_variable("PETSC_OPTIONS", source::petsc, for_init_to_tell)};
  own.set(mine.arguments);
  if (own.flag("-log_per_rank")) return std::nullopt;

  job.connect();
  const std::string name_and_options =
      broadcast(job, fresh_job_name() + '\n' + to_bytes(mine.options));
  const std::string arguments = broadcast(job, to_bytes(mine.arguments));
  const std::string petsc_options = broadcast(job, to_bytes(mine.petsc_options));
  const std::string name = name_and_options.substr(0, name_and_options.find('\n'));
  Greeting greeting{options_from_bytes(name_and_options.substr(name.size() + 1)),
                    options_from_bytes(arguments), options_from_bytes(petsc_options), name};
  Options roots;
  roots.set(followed_by(followed_by(greeting.petsc_options, greeting.options), greeting.arguments));
  greeting.has_timeline = roots.flag("-log_timeline");
  return job.rank() == 0 ? Greeting{{}, {}, {}, name, greeting.has_timeline} : greeting;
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
