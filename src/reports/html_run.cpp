// The figures on a run's page.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "analysis/estimates.hpp"
#include "analysis/findings.hpp"
#include "analysis/functions.hpp"
#include "analysis/rank_columns.hpp"
#include "analysis/waiting.hpp"
#include "profile/printable.hpp"
#include "reports/account.hpp"
#include "reports/findings.hpp"
#include "reports/functions.hpp"
#include "reports/html.hpp"
#include "reports/html_communication.hpp"
#include "reports/html_data.hpp"
#include "reports/html_facts.hpp"
#include "reports/html_over_time.hpp"
#include "reports/layout.hpp"
#include "reports/overview.hpp"

namespace flopwatch::impl {
namespace html {
namespace {

constexpr std::size_t most_columns = 256;
constexpr std::size_t most_functions = 1000;
constexpr std::size_t most_rows_by_rank = 600;
constexpr std::string_view any_stage;  // stands for the one in which an event took longest

std::string title_of(const Metric& each, MetricId id) {
  if (id >= metric::first_counter) return printable(each.name);
  if (id == metric::message_bytes) return "bytes in messages";
  if (id == metric::time_outside_mpi) return "time outside MPI";
  if (id == metric::no_core_time) return "time without a core";
  if (id == metric::reductions) return "collectives";
  if (id == metric::reduction_bytes) return "bytes put into collectives";
  std::string words = each.name;
  std::replace(words.begin(), words.end(), '_', ' ');
  for (const auto& [lower, upper] : {std::pair{"mpi", "MPI"}, {"gpu", "GPU"}, {"cpu", "CPU"}}) {
    if (const std::size_t at = words.find(lower); at != std::string::npos)
      words.replace(at, 3, upper);
  }
  return words;
}

double known_rank(Rank rank) { return rank != unknown_rank ? rank : unknown; }

// A text summary gives an event's traffic with two digits.
double as_printed(double value, const Profile& profile) {
  if (profile.run.read_from != text_summary || !(value >= 100) || std::isinf(value)) return value;
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return std::round(value / unit) * unit;
}

// A log has the GPU's figures only for events. For a stage or the run, those of each stage's event
// with most stand in, which is the least that it can be.
double gpu_sum(const Row& row, MetricId id) {
  if (row.is_event() || row.profile().run.read_from != text_summary) return row[id].sum;
  if (!row.profile().knows(metric::gpu_flops)) return unknown;
  double sum = 0;
  for (const Row& stage : row.stage_name().empty() ? row.stages() : std::vector{row}) {
    double most = 0;
    for (const Row& event : stage.events()) most = std::fmax(most, event[id].sum);
    sum += most;
  }
  return id == metric::flops ? row[id].sum : sum;
}

bool is_of_traffic(MetricId id) {
  return id == metric::messages || id == metric::message_bytes || id == metric::reductions;
}

class RunData {
 public:
  RunData(JsonWriter& json, const Profile& profile)
      : json_{json},
        profile_{profile},
        run_{profile},
        columns_{profile, most_columns},
        knows_mpi_{known_or(run_[metric::mpi_time].sum, 0) > 0} {
    for (const Row& stage : run_.stages()) {
      rows_.push_back(stage);
      for (const Row& event : stage.events()) rows_.push_back(event);
    }
    std::stable_sort(rows_.begin(), rows_.end(), [](const Row& a, const Row& b) {
      return known_or(a.seconds_or_estimate(), -1) > known_or(b.seconds_or_estimate(), -1);
    });
    rows_.insert(rows_.begin(), run_);
    left_out_ = rows_.size() - std::min(rows_.size(), most_rows);
    rows_.erase(rows_.end() - static_cast<std::ptrdiff_t>(left_out_), rows_.end());
    for (std::size_t i = 1; i < rows_.size(); ++i) {
      places_.try_emplace({rows_[i].stage_name(), rows_[i].event_name()}, i);
      if (rows_[i].is_event()) places_.try_emplace({any_stage, rows_[i].event_name()}, i);
    }
  }

  void write() {
    write_number(json_, "ranks", profile_.knows_ranks() ? profile_.ranks() : unknown);
    json_.key("from_petsc").value(profile_.run.producer == "PETSc");
    json_.key("from_log").value(!profile_.run.read_from.empty());
    json_.key("is_rounded").value(profile_.run.read_from == text_summary);
    json_.key("rows_left_out").value(left_out_);
    write_facts(json_, profile_);
    write_number(json_, "seconds", run_seconds(profile_));
    write_number(json_, "mean_seconds", mean_run_seconds(profile_));
    json_.key("account").objects(shown_parts(profile_), [&](const ShownPart& part) {
      json_.key("name").value(part.name);
      json_.key("label").value(part.label);
      write_number(json_, "seconds", part.seconds);
      write_number(json_, "share", part.share);
    });
    write_findings();
    write_over_time(json_, profile_);
    json_.key("ranks_in_a_bin").value(profile_.bin_width);
    json_.key("columns").objects(columns_.spans(), [&](const RankColumns::Span& span) {
      json_.key("first").value(span.first);
      json_.key("last").value(span.last);
    });
    write_communication(json_, profile_, columns_);
    std::size_t place = 0;
    json_.key("rows").objects(rows_, [&](const Row& row) { write_row(row, place++); });
    if (!profile_.tree.empty()) json_.key("tree").object([&] { write_tree(); });
    write_sentences(json_, "sampling_notes", notes_on_sampling(profile_));
    if (!has_enough_samples(profile_.stacks)) return;
    write_functions(json_, profile_, most_functions);
    json_.key("stacks").object([&] { write_stacks(by_function(profile_.stacks)); });
  }

 private:
  double place_of(std::string_view stage, std::string_view event) const {
    const auto found = places_.find({stage, event});
    return found != places_.end() ? static_cast<double>(found->second) : unknown;
  }

  void write_findings() {
    const std::vector<Finding> findings = findings_of(profile_);
    json_.key("findings").objects(findings, [&](const Finding& finding) {
      json_.key("id").value(finding.id);
      json_.key("what").value(finding.what);
      json_.key("evidence").value(finding.evidence);
      json_.key("advice").value(finding.advice);
      write_number(json_, "seconds", finding.seconds);
      write_number(json_, "share", finding.seconds / run_seconds(profile_));
      const double place = known_or(place_of(finding.stage, finding.event), 0);
      write_number(json_, "row", place);
      json_.key("function").value(printable(finding.function));
      json_.key("line").value(finding.line);
      json_.key("file").value(printable(finding.file));
      json_.key("host").value(printable(finding.host));
      json_.key("measure").object(
          [&] { write_measure(finding, rows_[static_cast<std::size_t>(place)]); });
    });
    json_.key("without_findings").value(words_for_no_findings(profile_));
  }

  void write_measure(const Finding& finding, const Row& row) {
    const MetricId id = finding.metric;
    const bool is_outside_mpi = id == metric::time_outside_mpi && has_mpi_times(row);
    const Spread spread = is_outside_mpi ? time_outside_mpi(row) : row[id];
    json_.key("name").value(title_of(profile_.metrics[id], id));
    json_.key("unit").value(printable(profile_.metrics[id].unit));
    for (const auto& [key, value] : {std::pair{"min", spread.min},
                                     {"mean", spread.sum / profile_.ranks()},
                                     {"max", spread.max},
                                     {"min_rank", known_rank(spread.min_rank)},
                                     {"max_rank", known_rank(spread.max_rank)}})
      write_number(json_, key, value);
    write_numbers(json_, "by_rank",
                  is_outside_mpi ? columns_.seconds(row, RankColumns::Measure::outside_mpi)
                                 : columns_.means(row, id));
    json_.key("is_named").list(columns_.spans(), [&](const RankColumns::Span& span) {
      json_.value(std::ranges::any_of(finding.ranks.ranges(), [&](const RankSet::Range& range) {
        return range.first <= span.last && range.second >= span.first;
      }));
    });
  }

  // An event's cannot be more than its stage's.
  double traffic_of(const Row& row, const std::function<double(const Row&)>& of) const {
    const double value = of(row);
    if (!row.is_event() || profile_.run.read_from != text_summary) return value;
    const double stage = place_of(row.stage_name(), "");
    const double most = is_known(stage) ? of(rows_[static_cast<std::size_t>(stage)]) : unknown;
    const double printed = as_printed(value, profile_);
    return printed > most && printed < 1.1 * most ? most : printed;
  }

  void write_row(const Row& row, std::size_t place) {
    using Kind = Series::Kind;

    const Spread time = row[metric::time];
    const double in_mpi = knows_mpi_ ? row.mean(metric::mpi_time) : unknown;
    write_names(json_,
                place == 0       ? Kind::run
                : row.is_event() ? Kind::event
                                 : Kind::stage,
                row.stage_name(), row.event_name());
    for (const auto& [key, value] :
         {std::pair{"seconds", row.seconds()},
          {"share", share_of_run(row)},
          {"min", row.least(metric::time)},
          {"mean", row.mean(metric::time)},
          {"max", time.max},
          {"min_rank", known_rank(time.min_rank)},
          {"max_rank", known_rank(time.max_rank)},
          {"ratio", ratio_of(time)},
          {"work", std::max(row.mean(metric::time) - in_mpi, 0.0)},
          {"mpi", in_mpi},
          {"waiting", waiting_in(row)},
          {"in_mpi", knows_mpi_ ? row.share_in_mpi() : unknown},
          {"calls", row.calls()},
          {"flop_rate", row.flop_rate()},
          {"time_error", error_of_time(row)},
          {"other_threads_share", share_of_other_threads(row)},
          {"messages", traffic_of(row, &Row::messages)},
          {"bytes", traffic_of(row, &Row::bytes_moved)},
          {"reductions",
           traffic_of(row, [](const Row& each) { return each.mean(metric::reductions); })},
          {"gpu_share", gpu_sum(row, metric::gpu_flops) / gpu_sum(row, metric::flops)},
          {"gpu_copies",
           gpu_sum(row, metric::copies_to_gpu) + gpu_sum(row, metric::copies_from_gpu)},
          {"gpu_bytes", gpu_sum(row, metric::bytes_to_gpu) + gpu_sum(row, metric::bytes_from_gpu)}})
      write_number(json_, key, value);
    json_.key("is_on_all")
        .value(row.cell().ranks == profile_.ranks() &&
               !(row.is_event() && row[metric::count].min == 0));
    write_metrics(row);
    if (columns_.spans().empty() || place >= most_rows_by_rank) return;
    write_by_rank("time_by_rank", columns_.seconds(row, RankColumns::Measure::time));
    if (knows_mpi_ && !row.is_mpi_call())
      write_by_rank("work_by_rank", columns_.seconds(row, RankColumns::Measure::outside_mpi));
  }

  void write_by_rank(std::string_view key, const std::vector<double>& seconds) {
    json_.key(key).object([&] {
      std::vector<double> with_zeros = seconds;  // where it never ran
      for (double& each : with_zeros) each = known_or(each, 0);
      const double usual = median(std::move(with_zeros));
      const double scale = std::fmax(usual, 0.01 * run_.seconds());  // so that noise stays pale
      write_number(json_, "median", usual);
      write_number(json_, "scale", scale);
      write_numbers(json_, "seconds", seconds);
    });
  }

  void write_metrics(const Row& row) {
    std::vector<MetricId> ids;
    row.cell().for_each([&](MetricId id, const Spread& /*own*/) {
      const Spread spread = row[id];
      const bool is_note = id >= metric::first_dof && id < metric::first_counter;
      const bool says_nothing = is_note ? !(spread.max > 0)
                                        : known_or(spread.min, 0) == 0 &&
                                              known_or(spread.max, 0) == 0 &&
                                              known_or(spread.sum, 0) == 0;
      const bool repeats =
          id == metric::annotated || (id == metric::timed_calls && !is_estimate(row)) ||
          ((id == metric::threads || id == metric::thread_time) && !(row[metric::threads].max > 1));
      if (!says_nothing && !repeats) ids.push_back(id);
    });
    json_.key("metrics").objects(ids, [&](MetricId id) {
      json_.key("name").value(title_of(profile_.metrics[id], id));
      json_.key("unit").value(printable(profile_.metrics[id].unit));
      // Each message is counted at both ends.
      const double part = id == metric::messages || id == metric::message_bytes ? 0.5 : 1;
      const auto shown = [&](const std::function<double(const Row&)>& of) {
        const auto once = [&](const Row& each) { return part * of(each); };
        return is_of_traffic(id) ? traffic_of(row, once) : of(row);
      };
      write_numbers(
          json_, "spread",
          std::array{part * row.least(id), shown([=](const Row& each) { return each.mean(id); }),
                     part * row[id].max, shown([=](const Row& each) { return each[id].sum; })});
    });
  }

  void write_tree() {
    const std::vector<CallPath> paths = call_paths_of({&profile_, 1}, most_paths);
    const auto spread = [&](const CallPath& path, MetricId id) {
      return profile_.knows(id) ? (*path.cells[0])[id] : unknown_spread;
    };
    const double whole = paths.front().seconds[0];
    json_.key("is_whole").value(profile_.tree.size() <= most_paths);
    write_shape(json_, paths);
    write_column(json_, "seconds", paths, [](const CallPath& path) { return path.seconds[0]; });
    write_column(json_, "self", paths, [](const CallPath& path) { return path.self_seconds[0]; });
    write_column(json_, "share", paths, [&](const CallPath& path) {
      const bool is_summed_over_threads = profile_.knows_stages() && path.stage.empty();
      return is_summed_over_threads ? unknown
                                    : path.seconds[0] / known_or(mean_run_seconds(profile_), whole);
    });
    write_column(json_, "calls", paths,
                 [&](const CallPath& path) { return spread(path, metric::count).max; });
    write_column(json_, "row", paths, [&](const CallPath& path) {
      return place_of(profile_.knows_stages() ? path.stage : any_stage,
                      path.kind == NodeKind::event ? path.name : "");
    });
  }

  void write_stacks(const Stacks& stacks) {
    json_.key("labels").objects(stacks.scopes, [&](const Scope& scope) {
      json_.key("name").value(printable(scope.name));
      json_.key("kind").value(scope_kind_names[static_cast<std::size_t>(scope.kind)]);
    });
    const auto write_column = [&](std::string_view key, auto figure) {
      json_.key(key).list(stacks.nodes,
                          [&](const StackNode& node) { json_.value(brief(figure(node))); });
    };
    const std::vector<double> inclusive = stacks.inclusive_seconds();
    write_column("label", [](const StackNode& node) { return node.scope; });
    write_column("parent", [](const StackNode& node) {
      return node.parent != no_position ? node.parent : -1.0;
    });
    write_column("self", [&](const StackNode& node) { return node.own.seconds / stacks.ranks; });
    json_.key("seconds").list(inclusive,
                              [&](double sum) { json_.value(brief(sum / stacks.ranks)); });
  }

  JsonWriter& json_;
  const Profile& profile_;
  Row run_;
  RankColumns columns_;
  bool knows_mpi_;
  std::vector<Row> rows_;  // the run's, and then the longest first
  std::size_t left_out_;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> places_;
};

}  // namespace
}  // namespace html

std::string run_page(const Profile& profile) {
  return html::page("run", what_ran(profile), [&](JsonWriter& json) {
    html::RunData{json, profile}.write();
  });
}

}  // namespace flopwatch::impl
