#include "runtime/log.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <utility>

#include "handlers/gpu_timer.hpp"
#include "handlers/memory.hpp"
#include "handlers/summary.hpp"
#include "handlers/timeline.hpp"
#include "handlers/tree.hpp"
#include "ports/gate.hpp"
#include "profile/numbers.hpp"
#include "profile/printable.hpp"
#include "runtime/exit_hooks.hpp"
#include "runtime/overhead.hpp"
#include "runtime/process.hpp"
#include "runtime/report_output.hpp"
#include "runtime/trace_output.hpp"
#include "runtime/unknown_figures.hpp"
#include "system/streams.hpp"
#include "tools/cuda_clock.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::array<std::string_view, 5> report_options{"-log_view", "-log_live", "-log",
                                                         "-log_all", "-get_total_flops"};

GpuClock& cuda_clock() {
  static auto* const clock = new CudaClock{warn, wait_for_gpu_at_exit};
  return *clock;
}

std::optional<double> number_of(const Option& option, Problems& problems) {
  const auto number = number_from(option.value);
  if (number && *number >= 0 && *number < 1e18) return number;
  problems.push_back(option.name + " takes a number that is not negative, so " +
                     quote(option.value) + " was ignored");
  return std::nullopt;
}

std::optional<double> interval_in(const Option& option, Problems& problems) {
  const auto seconds = number_of(option, problems);
  if (!seconds || (*seconds >= 0.001 && *seconds <= 1e6)) return seconds;
  problems.push_back(option.name + " takes from 0.001 to 1,000,000 seconds, so " +
                     quote(option.value) + " was ignored");
  return std::nullopt;
}

// For options that take a file's name, or a yes or no. Empty for a plain yes.
std::optional<std::string> file_named_by(const Option& option) {
  const auto wanted = as_flag(option.value);
  if (!wanted) return option.value;
  return *wanted ? std::optional{std::string{}} : std::nullopt;
}

}  // namespace

bool asks_for_a_report(const Options& options) {
  return std::any_of(report_options.begin(), report_options.end(),
                     [&](std::string_view name) { return options.flag(name); });
}

Log::Log(Registry& registry, const Clock& clock)
    : registry_{registry}, logger_{registry, clock, [this](const std::string& what) {
                                     on_misuse(what);
                                   }} {}

int Log::gate() const {
  if (strict_ || synchronises_ || handlers_.any_has_run())
    return gate::calls | gate::work | gate::asked_for | mpi_manner_;
  if (handlers_.any_just_in_case()) return gate::calls | gate::work;
  return counts_totals_ ? gate::work : 0;
}

void Log::take_options(const std::vector<Option>& options, const Membership& member,
                       Problems& problems, Problems& own_problems) {
  const std::lock_guard lock{mutex_};
  const Options earlier = options_;
  options_.set(options);
  bool reports_changed = false;
  for (const Option& option : options_.all()) {
    const Option* old = earlier.find(option.name);
    const bool has_new_rank = option.name == "-log_trace" && member.rank() != trace_rank_;
    if (old != nullptr && old->value == option.value && !has_new_rank) continue;
    apply(option, member, problems, own_problems);
    reports_changed |= std::count(report_options.begin(), report_options.end(), option.name) > 0;
  }
  strict_ = options_.flag("-log_strict");
  mpi_manner_ = (options_.flag("-log_mpi_calls") ? gate::mpi_events : 0) |
                (options_.flag("-log_batch_polls") ? gate::batch_polls : 0) |
                (timeline_.records(member.rank()) ? gate::transfers : 0);
  decide_on_barriers();
  if (reports_changed) start_what_reports_need();
  if (handlers_.first_running(Summary::type) != no_id) start_additions_to_summary();
}

void Log::apply(const Option& option, const Membership& member, Problems& problems,
                Problems& own_problems) {
  const std::string& name = option.name;
  if (name == "-log_view") views_ = parse_views(option, problems);
  if (name == "-log_view_gpu_time") stop_unless_on(name, GpuTimer::type);
  if (name == "-log_view_memory") stop_unless_on(name, "memory");
  if (name == "-log_trace") restart_trace(option, member, own_problems);
  if (name == "-log_live")
    live_.folder = as_flag(option.value) == false ? "" : absolute_path(option.value);
  if (name == "-log_live_interval") live_.interval = interval_in(option, problems);
  if (name == "-log_threshold") threshold_ = number_of(option, problems).value_or(threshold_);
  if (name == "-log_rank_budget") {
    if (const auto budget = number_of(option, problems)) rank_budget_ = *budget;
  }
  if (name == "-log" || name == "-log_all") {
    dumps_.clear();
    if (const auto file = file_named_by(option))
      dumps_.push_back(view_of_file(file->empty() ? "Log" : *file));
    if (member.rank() == 0) impl::check_views(dumps_, member.rank_suffix(), own_problems);
  }
  timeline_.apply(option, problems);
  if (name == "-log_exclude") exclude_classes(option.value);
}

// Registering a class now lets the switch cover one that the program registers later.
void Log::exclude_classes(std::string_view names) {
  for (const std::string& group : split(names, ',')) {
    const ClassId id = registry_.classes.add({group});
    if (id != no_id) logger_.sites().switch_class(id, all_stages, false);
  }
}

void Log::stop_unless_on(const std::string& flag, const char* type) {
  const HandlerId running = handlers_.first_running(type);
  if (running != no_id && !options_.flag(flag)) handlers_.stop(running);
}

void Log::start_what_reports_need() {
  if (!asks_for_a_report(options_)) return;
  start_summary();
  if (std::any_of(views_.begin(), views_.end(), [](const View& view) {
        return view.format->needs == Format::tree || view.format->needs == Format::all_there_is;
      }))
    start_tree();
}

// Barriers are only for a run that reports. Every rank must come to the same decision.
void Log::decide_on_barriers() {
  const bool on =
      options_.flag("-log_sync") && (asks_for_a_report(options_) || started_by_program_);
  if (synchronises_.exchange(on) != on) logger_.synchronise(on);
}

void Log::note_started_by_program() {
  const std::lock_guard lock{mutex_};
  started_by_program_ = true;
  decide_on_barriers();
}

void Log::restart_trace(const Option& option, const Membership& member, Problems& problems) {
  if (trace_ != no_id) handlers_.stop(std::exchange(trace_, no_id));
  trace_rank_ = member.rank();
  const auto file = file_named_by(option);
  if (!file) return;
  const auto write = trace_to_file(*file, member.rank_suffix(), problems);
  trace_ = handlers_.add(std::make_shared<Trace>(logger_, trace_rank_, write), "trace");
  handlers_.start(trace_);
}

void Log::forget_options_that_communicate(const Greeting& from_root) {
  const std::lock_guard lock{mutex_};
  for (const std::string_view name : options_that_communicate) options_.erase(name);
  Options roots;
  roots.set(followed_by(from_root.options, from_root.arguments));
  if (!roots.flag("-log_sync")) return;
  for (const std::string_view name : report_options) options_.erase(name);
}

void Log::stop_synchronising() {
  const std::lock_guard lock{mutex_};
  options_.erase("-log_sync");
  decide_on_barriers();
}

std::optional<bool> Log::take_change_of(const std::string& flag) {
  const std::lock_guard lock{mutex_};
  const bool on = options_.flag(flag);
  const bool changed = on ? flags_taken_.insert(flag).second : flags_taken_.erase(flag) > 0;
  return changed ? std::optional{on} : std::nullopt;
}

Options Log::options() const {
  const std::lock_guard lock{mutex_};
  return options_;
}

template <class Kind>
void Log::start_standard(bool just_in_case) {
  handlers_.start_one(
      Kind::type, [this] { return std::make_shared<Kind>(logger_); }, just_in_case);
}

void Log::start_summary() {
  const std::lock_guard lock{mutex_};
  start_standard<Summary>();
  start_additions_to_summary();
}

// These options start nothing by themselves.
void Log::start_additions_to_summary() {
  if (options_.flag("-log_view_memory"))
    handlers_.start_one("memory", [] { return std::make_shared<Memory>(); });
  if (options_.flag("-log_view_gpu_time"))
    handlers_.start_one(GpuTimer::type,
                        [this] { return std::make_shared<GpuTimer>(logger_, cuda_clock()); });
  if (options_.flag("-log_include_actions")) start_journal()->list_actions(true);
  if (options_.flag("-log_include_objects")) start_journal()->list_objects(true);
}

// The tree's reports take the run's totals from the summary.
void Log::start_tree() {
  start_summary();
  start_standard<Tree>();
}

std::shared_ptr<JournalKeeper> Log::start_journal() {
  start_standard<JournalKeeper>();
  auto keeper = handlers_.standard<JournalKeeper>();
  if (!keeper) throw std::length_error{"too many handlers"};
  return keeper;
}

void Log::set_speculating(bool speculating) {
  if (!speculating) return handlers_.drop_those_just_in_case();
  start_standard<Summary>(true);
  start_standard<Tree>(true);
}

void Log::also_report(View view) {
  const std::lock_guard lock{mutex_};
  added_views_.push_back(std::move(view));
  start_tree();
}

Views Log::views() const {
  const std::lock_guard lock{mutex_};
  Views views = views_;
  views.insert(views.end(), added_views_.begin(), added_views_.end());
  if (options_.flag("-get_total_flops"))
    views.emplace(views.begin())->format = &total_flops_format();
  return views;
}

LiveSettings Log::live_settings() const {
  const std::lock_guard lock{mutex_};
  return live_;
}

TimelineSettings Log::timeline_settings() const {
  const std::lock_guard lock{mutex_};
  return timeline_;
}

void Log::switch_timeline(bool on) {
  const std::lock_guard lock{mutex_};
  timeline_.is_on = on;
  if (const auto timeline = handlers_.standard<Timeline>()) timeline->switch_on(on);
}

Views Log::dumps() const {
  const std::lock_guard lock{mutex_};
  return dumps_;
}

void Log::check_views(std::string_view suffix, Problems& problems) {
  const std::lock_guard lock{mutex_};
  for (Views* views : {&views_, &added_views_}) impl::check_views(*views, suffix, problems);
}

bool Log::needs_warming_up(StageId first_stage) {
  const std::lock_guard lock{mutex_};
  return warmed_up_.insert(first_stage).second;
}

Status Log::set_metadata(const std::string& key, const std::string& value) {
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

std::vector<Metadata> Log::metadata() const {
  const std::lock_guard lock{mutex_};
  return metadata_;
}

void Log::withhold_time(EventId event) {
  const std::lock_guard lock{mutex_};
  withheld_times_.insert(event);
}

void Log::wait_for_gpu() const {
  if (const auto timer = handlers_.standard<GpuTimer>()) timer->wait();
}

Profile Log::snapshot(Rank rank, const Run& process, const std::shared_ptr<Handler>& only) const {
  std::vector<std::shared_ptr<Handler>> sources{only};
  if (!only)
    sources = {handlers_.standard<Summary>(), handlers_.standard<Memory>(),
               handlers_.standard<GpuTimer>(), handlers_.standard<Tree>(),
               handlers_.standard<Timeline>()};
  std::erase(sources, nullptr);
  Profile profile = logger_.snapshot(rank, sources);
  if (profile.ranks() == 0) return {};
  const Run measured = std::exchange(profile.run, process);
  profile.run.clock = measured.clock;
  profile.run.synchronised = measured.synchronised;
  profile.run.counts_mpi |= profile.total[metric::mpi_calls].sum > 0;
  profile.run.threshold = threshold_;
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

void Log::on_misuse(const std::string& what) const {
  if (strict_) {
    warn(what.substr(0, what.rfind("; ")), "; stopping because of -log_strict");
    write_all(STDOUT_FILENO, {});  // lets out what the program has buffered
    std::abort();
  }
  if (synchronises_ || handlers_.any_has_run()) warn(what);
}

}  // namespace flopwatch::impl
