#include "reports/overview.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <vector>

#include "analysis/estimates.hpp"
#include "analysis/functions.hpp"
#include "analysis/petsc_events.hpp"
#include "analysis/waiting.hpp"
#include "analysis/wording.hpp"
#include "profile/printable.hpp"
#include "reports/account.hpp"
#include "reports/communication.hpp"
#include "reports/findings.hpp"
#include "reports/functions.hpp"
#include "reports/over_time.hpp"
#include "reports/resources.hpp"
#include "reports/situation.hpp"

namespace flopwatch::impl {
namespace {

double sort_key(const Row& row, Order order, const OwnTimes& own) {
  switch (order) {
    case Order::self:
      return own.of(row);
    case Order::count:
      return row.calls();
    case Order::flops:
      return known_or(row[metric::flops].sum, row[metric::flops].max);
    case Order::rate:
      return row.flop_rate();
    case Order::messages:
      return row.messages();
    case Order::reductions:
      return row.mean(metric::reductions);
    case Order::imbalance:
      return row[metric::time].max - known_or(row.mean(metric::time), row[metric::time].min);
    default:
      return row.seconds_or_estimate();
  }
}

// Keeps the first `count` in that order, and says how many others there are.
std::string keep_first(std::vector<Row>& rows, std::size_t count, Order order, const OwnTimes& own,
                       std::string_view noun) {
  std::stable_sort(rows.begin(), rows.end(), [&](const Row& a, const Row& b) {
    if (order == Order::name) return a.event_name() < b.event_name();
    const auto key = [&](const Row& row) {
      return std::pair{known_or(sort_key(row, order, own), -1),
                       known_or(row[metric::flops].max, 0)};
    };
    return key(a) > key(b);
  });
  if (rows.size() <= count) return {};
  const std::string others =
      counted(static_cast<double>(rows.size() - count), formatted("more {}", noun));
  rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(count), rows.end());
  return "  and " + others + " (see flopwatch view --top)\n";
}

std::string marked(const Row& row, double seconds) {
  return (is_estimate(row) ? "~" : "") + say::duration(seconds);
}

// A table of rows with bars. Columns that say nothing are left out.
class BarTable {
 public:
  BarTable(const std::vector<Row>& rows, const Style& style)
      : rows_{rows}, style_{style}, cells_(rows.size() + 1) {}

  template <class Name>
  void add_names(std::string title, Name name, std::size_t width) {
    left_.push_back(cells_.front().size());
    add(std::move(title), [&](const Row& row) {
      return shortened(printable(without_indent(std::invoke(name, row))), width);
    });
  }

  void add_times() {
    add("Time", [](const Row& row) { return marked(row, row.seconds()); });
    add_share(share_of_run);
  }

  void add_own_times(const OwnTimes& own) {
    add("Own time", [&](const Row& row) { return marked(row, own.of(row)); });
    add_share([&](const Row& row) { return own.of(row) / mean_run_seconds(row.profile()); });
    add("Time", [](const Row& row) { return marked(row, row.seconds()); });
  }

  // It is left out if it would not fit, unless it is `needed`.
  template <class Figure>
  void add_figure(std::string title, Figure figure, std::string (*words)(double),
                  bool needed = false) {
    const auto says_something = [&](const Row& row) {
      return known_or(std::invoke(figure, row), 0) != 0;
    };
    if (!needed && (std::none_of(rows_.begin(), rows_.end(), says_something) ||
                    width() + 2 + std::max<std::size_t>(title.size(), 6) > style_.width))
      return;
    add(std::move(title), [&](const Row& row) { return words(std::invoke(figure, row)); });
  }

  bool has_only_mpi_calls() const {
    return std::all_of(rows_.begin(), rows_.end(), std::mem_fn(&Row::is_mpi_call));
  }

  std::string text() const {
    Table table{cells_.front()};
    for (const std::size_t column : left_) table.align_left_too(column);
    std::for_each(cells_.begin() + 1, cells_.end(), [&](const Table::Row& row) { table.add(row); });
    return '\n' + style_.with_bold_heading(table.text());
  }

 private:
  template <class Share>
  void add_share(Share share) {
    add("Run", [&](const Row& row) { return say::share(share(row)); });
    left_.push_back(cells_.front().size());
    add("", [&](const Row& row) { return style_.bar(share(row), style_.width >= 100 ? 16 : 8); });
  }

  template <class Words>
  void add(std::string title, Words words) {
    cells_.front().push_back(std::move(title));
    for (std::size_t i = 0; i < rows_.size(); ++i) cells_[i + 1].push_back(words(rows_[i]));
  }

  std::size_t width() const {
    std::size_t total = 0;
    for (std::size_t column = 0; column < cells_.front().size(); ++column) {
      std::size_t widest = 0;
      for (const Table::Row& row : cells_) widest = widened(widest, row[column]);
      total += 2 + widest;
    }
    return total;
  }

  const std::vector<Row>& rows_;
  const Style& style_;
  std::vector<Table::Row> cells_;
  std::vector<std::size_t> left_;
};

std::string heading(const Profile& profile, const Style& style) {
  const Run& run = profile.run;
  std::string title = what_ran(profile);
  if (const double rate = Row{profile}.flop_rate(); rate > 0)
    title += ", " + say::number(rate) + " flop/s";

  if (const double share = Row{profile}.share_in_mpi(); share > 0 && shown_parts(profile).empty())
    title += ", " + say::share(share) + " in MPI" + (profile.ranks() > 1 ? " on average" : "");

  std::string details = run.producer + ' ' + run.version;
  if (run.version.empty()) details.clear();
  for (const std::string& part : {run.read_from, run.host, run.date}) {
    if (!part.empty()) details += (details.empty() ? "" : "; ") + part;
  }
  if (profile.ranks() == 1 && run.job_size > 1)
    details +=
        formatted("; only rank {} of {}", profile.total.bins.front().first_rank, run.job_size);
  if (profile.ranks() > 1 && profile.ranks() < run.job_size)
    details += formatted("; only {} of {} ranks", profile.ranks(), run.job_size);
  if (!profile.open_events.empty() && profile.states.empty())
    details += "; " + quote(profile.open_events.back().event) + " had not ended";
  if (profile.is_incomplete()) details += "; INCOMPLETE: part of the log could not be read";
  return style.bold(wrapped(title, style.width, 2)) + wrapped(printable(details), style.width, 2);
}

void add_figures(BarTable& table, const Profile& profile, Order order, bool of_events) {
  const auto ratio_text = [](double ratio) {
    return std::isinf(ratio) ? "inf" : figures("{:.1f}", ratio);
  };
  if (of_events) table.add_figure("Calls", &Row::calls, say::number, order == Order::count);
  if (of_events && profile.ranks() > 1)
    table.add_figure(
        "Max/min",
        [](const Row& row) {
          return row.is_of_shut_down() ? unknown : ratio_of(row[metric::time]);
        },
        ratio_text, order == Order::imbalance);
  if (order == Order::flops)
    table.add_figure(
        "Flops", [](const Row& row) { return row[metric::flops].sum; }, say::number, true);
  table.add_figure("Flop/s", &Row::flop_rate, say::number, order == Order::rate);
  if (!table.has_only_mpi_calls()) table.add_figure("In MPI", &Row::share_in_mpi, say::share);
  table.add_figure(
      "Waiting",
      [](const Row& row) {
        return std::round(1000 * quotient(waiting_in(row), row.mean(metric::time))) / 1000;
      },
      say::share);
  if (!table.has_only_mpi_calls())
    table.add_figure(
        "In files",
        [](const Row& row) {
          return std::round(1000 * quotient(row[metric::io_time].sum, row[metric::time].sum)) /
                 1000;
        },
        say::share);
  table.add_figure("Bytes", &Row::bytes_moved, say::bytes, table.has_only_mpi_calls());
  table.add_figure("Messages", &Row::messages, say::number, order == Order::messages);
  table.add_figure(
      profile.run.read_from.empty() ? "Collectives" : "Reductions",
      [](const Row& row) { return row.mean(metric::reductions); }, say::number,
      order == Order::reductions);
}

// As sentences, since a column would be the first to go on a narrow screen.
std::string notes_on_other_threads(const std::vector<Row>& events, const Style& style) {
  std::string out;
  for (const Row& event : events) {
    if (const double share = share_of_other_threads(event); share > 0)
      out += wrapped(formatted("  Other threads did {} of the flops of {}.", say::share(share),
                               say::place(event)),
                     style.width, 4);
  }
  return out;
}

std::string notes_on_estimates(const std::vector<Row>& events, const Style& style) {
  std::vector<std::string> errors;
  for (const Row& event : events) {
    if (is_estimate(event))
      errors.push_back(formatted("{} for {}", say::duration(error_of_time(event)),
                                 quote(without_indent(event.event_name()))));
  }
  if (errors.empty()) return {};
  return wrapped(
      formatted("  With ~, only some calls were timed. The error is {}.", say::list(errors)),
      style.width, 4);
}

std::string caption_of_events(const Profile& profile, bool by_own_time) {
  if (profile.ranks() == 1) return by_own_time ? "" : "Times include the events inside.";
  if (by_own_time)
    return "Own times and shares are means over ranks. Time is the slowest rank's, with the events "
           "inside.";
  return std::string{
             "Time and its share of the run are the slowest rank's, with the events inside."} +
         (Row{profile}.share_in_mpi() > 0 ? " Other shares are means." : "");
}

}  // namespace

double share_of_other_threads(const Row& row) {
  if (!row.is_event()) return 0;
  return known_or(quotient(row[metric::other_threads_flops].sum, row[metric::flops].sum), 0);
}

std::string overview(const Profile& profile, const OwnTimes& own, const OverviewChoices& choices) {
  const Style& style = choices.style;
  const Order order = choices.order.value_or(own.are_known() ? Order::self : Order::time);
  if (order == Order::self && !own.are_known() && !profile.events.empty())
    throw std::invalid_argument{
        "it has no call tree, which --sort self needs; a profile saved by 'flopwatch run' or by "
        "-log_view :run.json has one"};
  std::string out = heading(profile, style);
  if (is_unfinished(profile))
    out += '\n' + situation_text(situation_of(profile.states), style, choices.stages);
  if (const std::string failure = failure_of(profile.run); !failure.empty())
    out += '\n' + style.bold(wrapped(failure, style.width, 2));
  for (const Metadata& fact : profile.metadata) {
    if (tells_of_uncounted_calls(fact.key))
      out += wrapped(printable(fact.key.substr(uncounted_prefix.size()) + ": " + fact.value),
                     style.width, 2);
  }
  for (const std::string& note : notes_on_budget(profile)) out += wrapped(note, style.width, 2);
  out += account_text(profile, style) + communication_text(profile, style);
  out += over_time_text(profile, style);
  out += leading_functions(profile, choices.functions, style);
  out += leading_files(profile, style) + leading_regions(profile, style);
  std::vector<Row> stages = Row{profile}.stages();
  std::vector<Row> events;
  for (const Row& stage : stages) {
    for (const Row& event : stage.events()) events.push_back(event);
  }

  const bool several_stages = stages.size() > 1;
  if (several_stages || (stages.size() == 1 && stages.front().stage_name() != "Main Stage")) {
    const std::string others = keep_first(stages, choices.stages, Order::time, own, "stage");
    BarTable table{stages, style};
    table.add_names("Stage", &Row::stage_name, style.width / 2);
    table.add_times();
    add_figures(table, profile, Order::time, false);
    out += table.text() + others;
    if (profile.ranks() > 1) out += "  A stage's time and shares are means over ranks.\n";
  }

  if (events.empty())
    return has_enough_samples(profile.stacks) ? out : out + "\n  No event was recorded.\n";
  const std::string others = keep_first(events, choices.events, order, own, "event");
  BarTable table{events, style};
  table.add_names("Event", &Row::event_name, several_stages ? style.width / 4 : style.width / 2);
  if (several_stages) table.add_names("Stage", &Row::stage_name, style.width / 5);
  order == Order::self ? table.add_own_times(own) : table.add_times();
  add_figures(table, profile, order, true);
  const std::string caption = caption_of_events(profile, order == Order::self);
  return out + table.text() + others +
         (caption.empty() ? "" : wrapped("  " + caption, style.width, 2)) +
         notes_on_estimates(events, style) + notes_on_other_threads(events, style);
}

std::string overview_of_findings(std::span<const Finding> findings, const Profile& profile,
                                 const OverviewChoices& choices) {
  const std::size_t shown = std::min(findings.size(), choices.findings);
  std::string out = '\n' + findings_text(findings.first(shown), profile, choices.style);
  if (shown < findings.size())
    print(out, "  and {} (see flopwatch view -f findings)\n",
          counted(static_cast<double>(findings.size() - shown), "more finding"));
  return out;
}

std::string overview_report(const Profile& profile, const Style& style) {
  const OverviewChoices choices{.style = style};
  return overview(profile, OwnTimes{profile}, choices) +
         overview_of_findings(findings_of(profile), profile, choices);
}

}  // namespace flopwatch::impl
