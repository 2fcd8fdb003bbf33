#include "analysis/stakes.hpp"

#include <algorithm>
#include <map>

namespace flopwatch::impl::rules {
namespace {

// What is left of each part of the account.
class Budget {
 public:
  Budget(const RunContext& context, const std::vector<Match>& matches) : context_{context} {
    const auto seconds = [&](std::string_view name) {
      return known_or(seconds_of(context.account, name), 0);
    };
    left_ = {{from::no_core, seconds(part::no_core)},
             {from::files, known_or(seconds_of(context.account, part::io),
                                    known_or(context.run.mean(metric::io_time), 0))},
             {from::sleep, seconds(part::blocked)},
             {from::threads, seconds(part::thread_wait)},
             {from::transfer, seconds(part::mpi_transfer)},
             {from::waiting, seconds(part::mpi_wait)},
             {from::beside_threads, seconds(part::beside_threads)},
             {from::compute, seconds(part::compute)}};
    untold_[""] = seconds(part::mpi);
    if (is_known(seconds_of(context.account, part::compute))) return;

    // Without an account, all that look at MPI in a stage see the same seconds.
    is_by_stage_ = true;
    left_[from::compute] = run_seconds(context.profile);
    for (const Match& match : matches) {
      double& most = untold_[match.finding.stage];
      if (uses_mpi(match.rule->parts))
        most = std::max(most, std::fmin(match.stake(), mpi_seconds_of(context.profile)));
    }
  }

  // Returns how many of the finding's seconds were still there.
  double take(const Finding& finding, unsigned parts) {
    if (parts == 0) return finding.seconds;
    // Work in another event than the one that is shortened stays as it is.
    const double share =
        parts == from::work ? 1 : std::min(share_left(""), share_left(finding.stage));
    if (parts != from::everything) return share * take_from_parts(finding, parts);
    shortened_[finding.stage] =
        share * std::max(1 - finding.seconds / seconds_of_stage(finding.stage), 0.0);
    take_from_parts(finding, from::work);
    return share * finding.seconds;
  }

  double taken_from(unsigned parts) const {
    double seconds = 0;
    for (const auto& [flag, taken] : taken_) seconds += (parts & flag) != 0 ? taken : 0;
    return seconds;
  }

 private:
  static bool uses_mpi(unsigned parts) { return (parts & (from::transfer | from::waiting)) != 0; }

  double take_from_parts(const Finding& finding, unsigned parts) {
    double wanted = finding.seconds;
    const auto draw = [&](unsigned flag, double& left) {
      const double amount = std::min(wanted, left);
      left -= amount;
      wanted -= amount;
      taken_[flag] += amount;
    };
    for (auto& [flag, left] : left_) {
      if ((parts & flag) != 0) draw(flag, left);
    }
    if (uses_mpi(parts)) draw(from::waiting, untold_[is_by_stage_ ? finding.stage : ""]);
    return finding.seconds - wanted;
  }

  double share_left(const std::string& stage) const {
    const auto found = shortened_.find(stage);
    return found != shortened_.end() ? found->second : 1;
  }

  double seconds_of_stage(std::string_view name) const {
    const auto found = std::ranges::find(
        context_.stages, name, [](const StageContext& each) { return each.stage.stage_name(); });
    return found != context_.stages.end() ? found->stage.seconds() : context_.run.seconds();
  }

  const RunContext& context_;
  std::map<unsigned, double> left_;
  std::map<unsigned, double> taken_;
  bool is_by_stage_ = false;
  std::map<std::string, double> untold_;     // in MPI, and not known to be waiting or transfer
  std::map<std::string, double> shortened_;  // the share that is left of a stage, or of the run
};

}  // namespace

void settle_stakes(std::vector<Match>& matches, const RunContext& context) {
  const double least = 0.03 * run_seconds(context.profile);
  std::erase_if(matches, [=](const Match& match) {
    return match.rule->priority == Priority::by_stake && !(match.stake() > least);
  });
  std::ranges::stable_sort(matches, {}, [](const Match& match) {
    const Rule& rule = *match.rule;
    return std::tuple{rule.priority == Priority::last, rule.causality,
                      rule.priority != Priority::first, -match.stake()};
  });

  Budget budget{context, matches};
  double lacking_cores = 0;
  double explained = 0;  // of the waiting, by delays
  std::vector<Match> settled;
  for (Match& match : matches) {
    const Rule& rule = *match.rule;
    Finding& finding = match.finding;
    const double seen = finding.seconds;
    const bool is_effect = rule.causality >= Causality::effect;
    if (is_effect &&
        seen < 2 * std::max((rule.parts & from::waiting) != 0 ? explained : 0, lacking_cores))
      continue;
    const double of_others = budget.taken_from(rule.parts);
    if (is_known(seen)) finding.seconds = budget.take(finding, rule.parts);
    if (rule.causality == Causality::delay) explained = budget.taken_from(from::waiting);
    if ((rule.parts & from::no_core) != 0) lacking_cores = seen;

    if (finding.seconds < seen / 2) {
      if (is_effect) continue;
      if (of_others > seen / 4) {
        finding.seconds = unknown;
        finding.evidence += " Another finding counts most of those seconds.";
      }
    }
    if (rule.priority != Priority::by_stake || !(finding.seconds < least))
      settled.push_back(std::move(match));
  }
  matches = std::move(settled);
}

}  // namespace flopwatch::impl::rules
