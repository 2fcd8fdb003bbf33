#include "runtime/session.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "handlers/summary.hpp"
#include "handlers/tree.hpp"
#include "ports/gate.hpp"
#include "runtime/core_options.hpp"
#include "runtime/feature.hpp"
#include "runtime/overhead.hpp"
#include "runtime/plain_program.hpp"
#include "runtime/report_output.hpp"
#include "runtime/unknown_figures.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {

Session::Session(Registry& registry, const Clock& clock)
    : registry_{registry}, logger_{registry, clock, [this](const std::string& what) {
                                     on_misuse(what);
                                   }} {}

int Session::gate() const {
  if (strict_ || synchronises_ || handlers_.any_has_run())
    return gate::calls | gate::work | gate::asked_for | mpi_bits_;
  if (handlers_.any_just_in_case()) return gate::calls | gate::work;
  return counts_totals_ ? gate::work : 0;
}

void Session::take_options(const std::vector<Option>& options, const Membership& member,
                           Problems& problems, Problems& own_problems) {
  const std::lock_guard lock{mutex_};
  const OptionSpecs changed = options_.set(options, problems);
  Configuration configuration{options_, changed, member, own_problems};
  if (configuration.has_changed(option::view)) views_ = options_[option::view];
  if (configuration.has_changed(option::threshold))
    threshold_ = options_.given(option::threshold).value_or(threshold_);
  if (configuration.has_changed(option::exclude)) exclude_classes(options_[option::exclude]);
  if (configuration.has_changed(option::label)) {
    for (const Metadata& label : options_[option::label]) set_metadata(label.key, label.value);
  }
  strict_ = options_[option::strict];
  for (Feature* feature : features()) feature->configure(*this, configuration);
  mpi_bits_ = configuration.gate | (options_[option::mpi_calls] ? gate::mpi_events : 0);
  decide_on_barriers();
  if (std::ranges::any_of(changed, &OptionInfo::needs_summary)) start_what_reports_need();
  if (handlers_.first_running(Summary::type) != no_id) let_features_add_to_summary();
}

// Registering a class now lets the switch cover one that the program registers later.
void Session::exclude_classes(const Words& names) {
  for (const std::string& group : names) {
    const ClassId id = registry_.classes.add({group});
    if (id != no_id) logger_.sites().switch_class(id, all_stages, false);
  }
}

void Session::start_what_reports_need() {
  if (!asks_for_a_report(options_)) return;
  start_summary();
  if (std::any_of(views_.begin(), views_.end(), [](const View& view) {
        return view.format->needs == Format::tree || view.format->needs == Format::all_there_is;
      }))
    start_tree();
}

// Barriers are only for a run that reports. Every rank must come to the same decision.
void Session::decide_on_barriers() {
  const bool on = options_[option::sync] && (asks_for_a_report(options_) || started_by_program_);
  if (synchronises_.exchange(on) != on) logger_.synchronise(on);
}

bool Session::is_to_stay_silent(bool has_finished) const {
  return is_provisional_ && (logger_.closed() || plain_program::gives_way(has_finished));
}

void Session::note_started_by_program() {
  const std::lock_guard lock{mutex_};
  started_by_program_ = true;
  decide_on_barriers();
}

// Under -log_sync, whether a report is asked for decides on the barriers.
void Session::forget_options_that_communicate(const RootConfig& from_root) {
  const bool synchronises =
      Options{followed_by(from_root.options, from_root.arguments)}[option::sync];
  const std::lock_guard lock{mutex_};
  options_.erase_if([=](const OptionSpec& spec) {
    return spec.ranks_must_agree || (synchronises && spec.needs_summary);
  });
}

void Session::stop_synchronising() {
  const std::lock_guard lock{mutex_};
  options_.erase_if([](const OptionSpec& spec) { return &spec == &option::sync; });
  decide_on_barriers();
}

Options Session::options() const {
  const std::lock_guard lock{mutex_};
  return options_;
}

template <class Kind>
void Session::start_standard(bool just_in_case) {
  handlers_.start_one(
      Kind::type, [this] { return std::make_shared<Kind>(logger_); }, just_in_case);
}

void Session::start_summary() {
  const std::lock_guard lock{mutex_};
  start_standard<Summary>();
  let_features_add_to_summary();
}

void Session::let_features_add_to_summary() {
  for (Feature* feature : features()) feature->add_to_summary(*this, options_);
}

// The tree's reports take the run's totals from the summary.
void Session::start_tree() {
  start_summary();
  start_standard<Tree>();
}

void Session::set_speculating(bool speculating) {
  if (!speculating) return handlers_.drop_those_just_in_case();
  start_standard<Summary>(true);
  start_standard<Tree>(true);
}

void Session::also_report(View view) {
  const std::lock_guard lock{mutex_};
  added_views_.push_back(std::move(view));
  start_tree();
}

Views Session::views() const {
  const std::lock_guard lock{mutex_};
  Views views = views_;
  views.insert(views.end(), added_views_.begin(), added_views_.end());
  if (options_[option::total_flops]) views.emplace(views.begin())->format = &total_flops_format();
  return views;
}

void Session::check_views(std::string_view suffix, Problems& problems) {
  const std::lock_guard lock{mutex_};
  for (Views* views : {&views_, &added_views_}) impl::check_views(*views, suffix, problems);
}

bool Session::needs_warming_up(StageId first_stage) {
  const std::lock_guard lock{mutex_};
  return warmed_up_.insert(first_stage).second;
}

Status Session::set_metadata(const std::string& key, const std::string& value) {
  const std::lock_guard lock{mutex_};
  if (const auto known = metadata_positions_.find(key); known != metadata_positions_.end()) {
    metadata_[known->second].value = value;
    return FLOPWATCH_OK;
  }
  if (metadata_.size() == max_metadata) {
    return logger_.misuses().report(
        FLOPWATCH_OVER_LIMIT,
        "metadata past the limit of " + std::to_string(max_metadata) + " keys was dropped");
  }
  metadata_.push_back({key, value});
  metadata_positions_.emplace(key, metadata_.size() - 1);
  return FLOPWATCH_OK;
}

std::vector<Metadata> Session::metadata() const {
  const std::lock_guard lock{mutex_};
  return metadata_;
}

void Session::withhold_time(EventId event) {
  const std::lock_guard lock{mutex_};
  withheld_times_.insert(event);
}

void Session::flush() const {
  for (const auto& handler : handlers_.all_standard()) handler->flush();
}

Profile Session::snapshot(Rank rank, const Run& process,
                          const std::shared_ptr<Handler>& only) const {
  Profile profile = logger_.snapshot(rank, only ? std::vector{only} : handlers_.all_standard());
  if (profile.ranks() == 0) return {};
  const Run measured = std::exchange(profile.run, process);
  profile.run.clock = measured.clock;
  profile.run.synchronised = measured.synchronised;
  profile.run.overhead_budget = measured.overhead_budget;
  profile.run.counts_mpi |= profile.total[metric::mpi_calls].sum > 0;
  profile.run.threshold = threshold_;
  profile.run.is_of_plain_program = is_of_plain_program_;
  add_overhead_estimate(profile, logger_);
  if (const std::int64_t failures = failures_so_far() - earlier_failures_; failures > 0)
    profile.misuses.insert(profile.misuses.begin(), Misuse::of_failed_calls(failures, rank));
  const std::lock_guard lock{mutex_};
  withhold_times(profile, withheld_times_);
  if (lacks_received_bytes_) impl::withhold_received_bytes(profile);
  profile.run.options = options_.all();
  profile.metadata.insert(profile.metadata.begin(), metadata_.begin(), metadata_.end());
  return profile;
}

void Session::on_misuse(const std::string& what) const {
  if (strict_) {
    warn_always(what.substr(0, what.rfind("; ")), "; stopping because of -log_strict");
    write_all(STDOUT_FILENO, {});  // lets out what the program has buffered
    std::abort();
  }
  if (synchronises_ || handlers_.any_has_run()) warn(what);
}

}  // namespace flopwatch::impl
