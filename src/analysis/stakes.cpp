#include "analysis/stakes.hpp"

#include <algorithm>
#include <map>

namespace flopwatch::impl::rules {
namespace {

// What is left of each part of the account.
class Budget {
 public:
  Budget(const RunContext& context, const std::vector<Match>& matches)
      : context_{context}, left_of_run_{run_seconds(context.profile)} {
    const auto seconds = [&](std::string_view name) { return seconds_of(context.account, name); };
    const double untold = known_or(seconds(part::mpi), 0);
    measured_ = {{from::no_core, seconds(part::no_core)},
                 {from::files, seconds(part::io)},
                 {from::sleep, seconds(part::blocked) + seconds(part::beside_threads)},
                 {from::threads, seconds(part::thread_wait)},
                 {from::transfer, seconds(part::mpi_transfer) + untold},
                 {from::waiting, seconds(part::mpi_wait) + untold},
                 {from::work, seconds(part::compute) + seconds(part::beside_threads)}};
    std::erase_if(measured_, [](const auto& each) { return !is_known(each.second); });
    measured_.try_emplace(from::files, known_or(context.run.mean(metric::io_time), 0));
    for (const unsigned flag : {from::no_core, from::sleep, from::threads})
      measured_.try_emplace(flag, 0);
    // Where waiting is not told from transfer, all that see MPI in a stage see the same seconds.
    const double in_mpi = mpi_seconds_of(context.profile);
    for (const Match& match : matches) {
      double& most = in_mpi_of_stage_[match.finding.stage];
      if ((match.rule->parts & (from::transfer | from::waiting)) != 0)
        most = std::max(most, std::fmin(match.stake(), in_mpi));
    }
  }

  // Returns how many of the finding's seconds were still there.
  double take(const Finding& finding, unsigned parts) {
    // Work in another event than the one that is shortened stays as it is.
    const double share =
        parts == from::work ? 1 : std::min(share_left(""), share_left(finding.stage));
    double taken = finding.seconds * share;
    if (parts == from::everything) {
      shortened_[finding.stage] = std::max(share - taken / seconds_of_stage(finding.stage), 0.0);
      take_from_parts(finding, from::work);
    } else if (parts != 0) {
      taken = share * take_from_parts(finding, parts);
    }
    taken = std::fmin(taken, left_of_run_);
    left_of_run_ -= taken;
    return taken;
  }

 private:
  double take_from_parts(const Finding& finding, unsigned parts) {
    double taken = 0;
    for (unsigned part = 1; part < from::everything; part <<= 1) {
      if ((parts & part) == 0) continue;
      const auto known = measured_.find(part);
      if (known == measured_.end() && part == from::work) return finding.seconds;
      double& left = known != measured_.end() ? known->second : in_mpi_of_stage_[finding.stage];
      const double amount = std::min(finding.seconds - taken, left);
      left -= amount;
      taken += amount;
    }
    return taken;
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
  double left_of_run_;
  std::map<unsigned, double> measured_;
  std::map<std::string, double> in_mpi_of_stage_;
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
  double delay = 0;
  std::vector<Match> settled;
  for (Match& match : matches) {
    const Rule& rule = *match.rule;
    Finding& finding = match.finding;
    const double seen = finding.seconds;
    if (rule.causality >= Causality::effect && seen < 2 * delay) continue;
    if (rule.causality == Causality::delay) delay = std::max(delay, match.stake());
    if (is_known(seen)) finding.seconds = budget.take(finding, rule.parts);
    if (rule.causality >= Causality::effect && finding.seconds < std::max(seen / 2, least))
      continue;
    if (finding.seconds < seen / 2) {
      finding.seconds = unknown;
      finding.evidence += " Another finding counts most of those seconds.";
    }
    settled.push_back(std::move(match));
  }
  matches = std::move(settled);
}

}  // namespace flopwatch::impl::rules
