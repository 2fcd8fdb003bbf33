#include "analysis/jobs.hpp"

#include <algorithm>

#include "analysis/efficiency.hpp"
#include "analysis/findings.hpp"
#include "analysis/gap.hpp"
#include "analysis/setup.hpp"
#include "profile/formatted.hpp"

namespace flopwatch::impl {
namespace {

// Threads that outnumber their cores have not used more of them.
double cores_of(const Profile& profile, std::int32_t ranks) {
  const double threads = 1.0 * ranks * threads_of(profile);
  double allowed = 0;
  std::int32_t placed = 0;
  for (const Host& host : profile.hosts) {
    allowed += static_cast<double>(count_of_cpus(host.cpus));
    placed += host.cpus.empty() ? 0 : host.ranks;
  }
  return placed == ranks ? std::min(threads, allowed) : threads;
}

void count_job(JobTotal& total, double core_hours, double at_stake) {
  ++total.jobs;
  total.core_hours += known_or(core_hours, 0);
  total.at_stake += at_stake;
}

template <class Item>
void sort_by_stake(std::vector<Item>& items) {
  std::ranges::stable_sort(items, std::greater{}, [](const Item& item) {
    return std::pair{item.at_stake, known_or(item.core_hours, 0)};
  });
}

std::vector<JobTotal> sorted_totals(std::map<std::string, JobTotal> by_name) {
  std::vector<JobTotal> totals;
  for (auto& [name, total] : by_name) totals.emplace_back(std::move(total)).name = name;
  sort_by_stake(totals);
  return totals;
}

}  // namespace

void JobsBuilder::add(const std::string& path, const Profile& profile) {
  const Run& run = profile.run;
  const bool has_own_name = !run.job.empty() && !run.job.starts_with(named_after_launch);
  if (has_own_name && !seen_.insert(run.job).second) return;

  const std::int32_t ranks = std::max(profile.ranks(), run.job_size);
  const double cores = cores_of(profile, ranks);
  const auto in_core_hours = [=](double seconds) { return seconds * cores / 3600; };
  const double seconds = run_seconds(profile);
  const std::optional<Efficiency> efficiency = efficiency_of(Row{profile});
  const std::optional<Gap> gap = gap_in(profile);
  const std::vector<Finding> findings = findings_of(profile);
  std::map<std::string_view, double> stakes;
  double at_stake = 0;
  for (const Finding& finding : findings) {
    const double stake = in_core_hours(known_or(finding.seconds, 0));
    stakes[finding.id] += stake;
    at_stake += stake;
  }
  const JobRow& row = jobs_.rows.emplace_back(JobRow{
      .path = path,
      .job = profile.provenance.scheduler_job,
      .user = run.user,
      .started = profile.provenance.started,
      .program = program_of(profile),
      .status = gap ? gap->id : "finished",
      .ranks = ranks,
      .cores = cores,
      .seconds = seconds,
      .core_hours = in_core_hours(seconds),
      .efficiency = efficiency ? known_or(efficiency->hybrid, efficiency->parallel) : unknown,
      .at_stake = at_stake,
      .cause = findings.empty() ? "" : findings.front().id,
      .finding = findings.empty() ? "" : findings.front().what});
  count_job(jobs_.all, row.core_hours, at_stake);
  count_job(programs_[row.program], row.core_hours, at_stake);
  for (const auto& [cause, stake] : stakes)
    count_job(causes_[std::string{cause}], row.core_hours, stake);
}

Jobs JobsBuilder::finish() && {
  sort_by_stake(jobs_.rows);
  jobs_.by_program = sorted_totals(std::move(programs_));
  jobs_.by_cause = sorted_totals(std::move(causes_));
  return std::move(jobs_);
}

}  // namespace flopwatch::impl
