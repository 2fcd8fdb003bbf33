#include "reports/functions.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "analysis/functions.hpp"
#include "analysis/wording.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

double max_over_mean(const FunctionRow& row) {
  return row.over_ranks ? quotient(row.over_ranks->max, row.own) : unknown;
}

std::string duration_or_blank(double seconds) { return seconds > 0 ? say::duration(seconds) : ""; }

// Columns that would be blank throughout are left out, as are the last ones that do not fit.
class FunctionTable {
 public:
  using Words = std::function<std::string(const FunctionRow&)>;

  FunctionTable(std::span<const FunctionRow> rows, std::size_t width)
      : rows_{rows}, room_{width}, cells_(rows.size() + 1) {}

  void add(const std::string& title, const Words& words) {
    Table::Row column{title};
    for (const FunctionRow& row : rows_) column.push_back(words(row));
    std::size_t width = 0;
    for (const std::string& cell : column) width = widened(width, cell);
    if (std::all_of(column.begin() + 1, column.end(), std::mem_fn(&std::string::empty)) ||
        width + 2 > room_)
      return;
    room_ -= width + 2;
    for (std::size_t i = 0; i < column.size(); ++i) cells_[i].push_back(std::move(column[i]));
  }
  void add_left(const std::string& title, const Words& words) {
    const std::size_t column = cells_.front().size();
    add(title, words);
    if (cells_.front().size() > column) left_.push_back(column);
  }

  void add_own_time(double run) {
    add("Own time", [](const FunctionRow& row) { return say::duration(row.own); });
    add("Run", [=](const FunctionRow& row) { return say::share(row.own / run); });
  }
  void add_threads_and_error() {
    add("Other threads",
        [](const FunctionRow& row) { return duration_or_blank(row.other_threads); });
    add("Error", [](const FunctionRow& row) { return duration_or_blank(row.error); });
  }

  // For one more column.
  std::size_t room() const { return room_ - std::min<std::size_t>(room_, 2); }

  std::string text() const {
    Table table{cells_.front()};
    for (const std::size_t column : left_) table.align_left_too(column);
    for (const Table::Row& row : std::span{cells_}.subspan(1)) table.add(row);
    return table.text();
  }

 private:
  std::span<const FunctionRow> rows_;
  std::size_t room_;
  std::vector<Table::Row> cells_;
  std::vector<std::size_t> left_;
};

std::string place_or_library(const FunctionRow& row) {
  if (row.scope->kind == ScopeKind::mpi && !row.callers.empty())
    return "in " + printable(row.callers.front().scope->name);
  if (row.asleep > row.of_all_threads() / 2)
    return row.sleeps_in != nullptr ? "asleep in " + printable(row.sleeps_in->name) : "asleep";
  if (row.scope->kind == ScopeKind::unnamed) return {};
  const std::string place = row.place.text();
  return place.empty() ? printable(row.library) : place;
}

std::string list_of_callers(const FunctionRow& row) {
  if (row.callers.empty()) return {};
  const Caller& first = row.callers.front();
  const std::string site = first.site.text();
  return shortened(printable(first.scope->name), 60) + (site.empty() ? "" : " (" + site + ')') +
         (row.callers.size() > 1 ? formatted(" and {} more", row.callers.size() - 1) : "");
}

void write_line(JsonWriter& json, const SourceLine& line) {
  json.key("file").value(printable(line.file));
  json.key("line").value(line.line > 0 ? line.line : unknown);
}

}  // namespace

void require_samples(const Stacks& stacks) {
  if (stacks.ranks > 0) return;
  throw std::invalid_argument{
      stacks.remarks.empty()
          ? "it has no sampled stacks; 'flopwatch run' and -log_sample take them, for the whole job"
          : "it has no sampled stacks. " + printable(stacks.remarks.front())};
}

std::vector<std::string> notes_on_sampling(const Profile& profile) {
  const Stacks& stacks = profile.stacks;
  std::vector<std::string> notes;
  if (has_enough_samples(stacks)) {
    const Coverage coverage = coverage_of(stacks);
    notes.push_back(
        formatted("These are estimates from {} samples, with errors for 95% confidence.",
                  say::whole(std::llround(coverage.samples))));
    if (stacks.ranks < profile.ranks())
      notes.push_back(formatted("Only {} of the ranks were sampled.", say::whole(stacks.ranks)));
    if (coverage.unsampled >= 0.01)
      notes.push_back("No sample fell in " + say::share(coverage.unsampled) + " of the time.");
    if (coverage.truncated >= 0.01)
      notes.push_back("The stacks of " + say::share(coverage.truncated) +
                      " of the time are truncated.");
  } else if (stacks.ranks > 0 && stacks.remarks.empty() &&
             mean_run_seconds(profile) * stacks.rate > 100) {
    notes.emplace_back("Hardly any sample was taken. The program may be blocking signals.");
  }
  for (const std::string& remark : stacks.remarks) notes.push_back(printable(remark));
  return notes;
}

std::string leading_functions(const Profile& profile, std::size_t most, const Style& style) {
  std::vector<FunctionRow> rows;
  if (has_enough_samples(profile.stacks)) rows = functions_of(profile.stacks);
  const double run = mean_run_seconds(profile);
  std::erase_if(rows, [=](const FunctionRow& row) { return row.of_all_threads() < 0.005 * run; });
  const std::size_t shown = std::min(rows.size(), most);

  std::string out;
  if (shown > 0) {
    FunctionTable table{std::span{rows}.first(shown), style.width};
    table.add_left("Function (sampled)", [&](const FunctionRow& row) {
      return shortened(printable(row.scope->name), style.width / 3);
    });
    table.add_own_time(run);
    table.add_left("", [&](const FunctionRow& row) { return style.bar(row.own / run, 8); });
    table.add_threads_and_error();
    if (profile.stacks.ranks > 1)
      table.add("Max/mean", [](const FunctionRow& row) {
        return row.over_ranks ? figures("{:.1f}", max_over_mean(row)) : "";
      });
    table.add_left("Where", [&](const FunctionRow& row) {
      return shortened(place_or_library(row), std::max<std::size_t>(table.room(), 12));
    });
    out = style.with_bold_heading(table.text());
  }
  std::string notes;
  for (const std::string& note : notes_on_sampling(profile)) notes += ' ' + note;
  if (shown > 0 && profile.stacks.ranks > 1) notes += " Times and shares are means over ranks.";
  if (shown > 0) notes += " For all, see flopwatch view -f functions.";
  if (!notes.empty()) out += wrapped(' ' + notes, style.width, 2);
  return out.empty() ? out : '\n' + out;
}

std::string functions_report(const Profile& profile) {
  require_samples(profile.stacks);
  const std::vector<FunctionRow> rows = functions_of(profile.stacks);
  const double run = mean_run_seconds(profile);
  std::string out = "Sampled functions, by own time. Times are means over ranks.\n";
  for (const std::string& note : notes_on_sampling(profile)) out += note + '\n';
  if (rows.empty()) return out + "No sample was taken.\n";

  FunctionTable table{rows, SIZE_MAX};
  table.add_left("Function", [](const FunctionRow& row) { return printable(row.scope->name); });
  table.add_own_time(run);
  table.add_threads_and_error();
  table.add("Asleep", [](const FunctionRow& row) { return duration_or_blank(row.asleep); });
  table.add("Inclusive", [](const FunctionRow& row) { return say::duration(row.inclusive); });
  table.add("Run", [=](const FunctionRow& row) { return say::share(row.inclusive / run); });
  if (profile.stacks.ranks > 1) {
    table.add("Min", [](const FunctionRow& row) {
      return row.over_ranks ? say::duration(row.over_ranks->min) : "";
    });
    table.add("Max", [](const FunctionRow& row) {
      return row.over_ranks ? say::duration(row.over_ranks->max) : "";
    });
    table.add("On rank", [](const FunctionRow& row) {
      return row.over_ranks ? std::to_string(row.over_ranks->max_rank) : "";
    });
  }
  table.add_left("Library", [](const FunctionRow& row) { return printable(row.library); });
  table.add_left("Line", [](const FunctionRow& row) { return row.place.text(); });
  table.add_left("Called from", list_of_callers);
  return out + '\n' + table.text();
}

// Main Stage is left out in front of another stage.
std::string stacks_report(const Profile& profile) {
  require_samples(profile.stacks);
  const Stacks stacks = by_function(profile.stacks);
  std::vector<std::string> paths;
  std::vector<std::string> lines;
  for (const StackNode& node : stacks.nodes) {
    const Scope& scope = stacks.scope_of(node);
    const bool starts_path =
        node.parent == no_position ||
        (scope.kind == ScopeKind::stage && stacks.nodes[node.parent].parent == no_position &&
         stacks.scope_of(stacks.nodes[node.parent]).kind == ScopeKind::stage);
    paths.push_back((starts_path ? "" : paths[node.parent] + ';') + folded_name(scope.name));
    if (const double microseconds = std::round(1e6 * node.own.seconds / stacks.ranks);
        microseconds > 0)
      lines.push_back(formatted("{} {:.0f}\n", paths.back(), microseconds));
  }
  std::ranges::sort(lines);
  std::string out;
  for (const std::string& line : lines) out += line;
  return out;
}

void write_functions(JsonWriter& json, const Profile& profile, std::size_t most) {
  constexpr std::size_t most_details = 20;
  const auto first = [](const auto& items, std::size_t count) {
    return std::span{items}.first(std::min(items.size(), count));
  };
  const std::vector<FunctionRow> rows = functions_of(profile.stacks);
  json.key("functions").objects(first(rows, most), [&](const FunctionRow& row) {
    json.key("name").value(printable(row.scope->name));
    json.key("kind").value(scope_kind_names[static_cast<std::size_t>(row.scope->kind)]);
    json.key("library").value(printable(row.library));
    write_line(json, row.place);
    const Spread spread = row.over_ranks.value_or(unknown_spread);
    for (const auto& [key, value] : {std::pair{"own", row.own},
                                     {"inclusive", row.inclusive},
                                     {"asleep", row.asleep},
                                     {"other_threads", row.other_threads},
                                     {"error", row.error},
                                     {"samples", row.samples},
                                     {"min", spread.min},
                                     {"max", spread.max},
                                     {"max_rank", row.over_ranks ? spread.max_rank : unknown}})
      json.key(key).value(value);
    json.key("callers").objects(first(row.callers, most_details), [&](const Caller& caller) {
      json.key("name").value(printable(caller.scope->name));
      write_line(json, caller.site);
      json.key("seconds").value(caller.site.seconds);
    });
    json.key("lines").objects(first(row.lines, most_details), [&](const SourceLine& line) {
      write_line(json, line);
      json.key("seconds").value(line.seconds);
    });
  });
}

}  // namespace flopwatch::impl
