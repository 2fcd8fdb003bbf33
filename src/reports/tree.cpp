// The call tree for a terminal.
#include <algorithm>

#include "analysis/estimates.hpp"
#include "profile/printable.hpp"
#include "reports/branches.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {
namespace {

class TreeTable {
 public:
  TreeTable(const Profile& profile, double run_seconds, const TreeLimits& limits)
      : profile_{profile},
        limits_{limits},
        run_seconds_{run_seconds},
        has_estimates_{!estimated_events(profile).empty()},
        table_{headings()} {}

  void add(const Branch& branch, std::size_t depth) {
    add_row(printable(branch.name), depth, *branch.cell, branch.self);
    if (depth == limits_.depth) return;
    for (const Branch& child : branch.children) add(child, depth + 1);
    if (branch.pruned == 0) return;
    add_row(formatted("other ({} {})", branch.pruned,
                      branch.children.size() < limits_.children ? "below the threshold" : "more"),
            depth + 1, branch.other, branch.other);
  }

  std::string text() const { return table_.text(); }

 private:
  Table::Row headings() const {
    Table::Row row{"Stage or event", "Time", "Share", "Self", "Calls", "Mflop/s"};
    if (profile_.ranks() > 1) row.insert(row.end(), {"Ranks", "Max/mean", "Slowest"});
    if (profile_.run.counts_mpi) row.emplace_back("In MPI");
    if (has_estimates_) row.emplace_back("Error");
    return row;
  }

  static std::string indented(const std::string& name, std::size_t depth) {
    constexpr std::size_t deepest_indent = 30;
    const std::string spaces(2 * std::min(depth, deepest_indent), ' ');
    return depth <= deepest_indent ? spaces + name : formatted("{}[{}] {}", spaces, depth, name);
  }

  void add_row(const std::string& name, std::size_t depth, const Cell& cell, const Cell& self) {
    const double ranks = profile_.ranks();
    const Spread time = cell[metric::time];
    Table::Row row{indented(name, depth),
                   figures("{:.6f}", time.sum / ranks),
                   percentage(time.sum, run_seconds_),
                   figures("{:.6f}", self[metric::time].sum / ranks),
                   figures("{:.0f}", cell[metric::count].max),
                   figures("{:.0f}", quotient(cell[metric::flops].sum, time.max) / 1e6)};
    if (profile_.ranks() > 1) {
      row.insert(row.end(),
                 {formatted("{} of {}", cell.ranks, profile_.ranks()),
                  figures("{:.2f}", quotient(time.max, time.sum / ranks)),
                  time.max_rank != unknown_rank ? std::to_string(time.max_rank) : "n/a"});
    }
    if (profile_.run.counts_mpi) {
      row.push_back(percentage(cell[metric::mpi_time].sum, time.sum));
    }
    if (const double error = cell[metric::time_error].sum; has_estimates_)
      row.push_back(error > 0 ? figures("{:.6f}", error / ranks) : "");
    table_.add(row);
  }

  const Profile& profile_;
  TreeLimits limits_;
  double run_seconds_;  // summed over ranks
  bool has_estimates_;
  Table table_;
};

}  // namespace

std::string tree_report(const Profile& profile, const TreeLimits& limits) {
  const std::vector<Branch> roots = branches_of(profile, limits.children);
  TreeTable table{profile, roots.empty() ? 0 : (*roots.front().cell)[metric::time].sum, limits};
  for (const Branch& root : roots) table.add(root, 0);

  std::string out = formatted(
      "flopwatch call tree of {} on {}\n", printable(profile.run.program),
      profile.knows_ranks() ? counted(profile.ranks(), "rank") : "an unknown number of ranks");
  print(out,
        "Times are seconds, as a mean over all ranks. Calls are those of the rank with most. ");
  print(out, "The threshold is {}%.\n", profile.run.threshold);
  if (!estimated_events(profile).empty())
    out += "A time with an error is an estimate, since only some calls were timed.\n";
  if (roots.size() > 1) out += "Under 'Other threads', times are summed over the threads.\n";
  return out + '\n' + table.text();
}

}  // namespace flopwatch::impl
