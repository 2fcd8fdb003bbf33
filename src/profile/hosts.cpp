#include "profile/hosts.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>

#include "profile/rank_set.hpp"
#include "profile/remarks.hpp"
#include "profile/unite.hpp"
#include "profile/unknown.hpp"

namespace flopwatch::impl {
namespace {

void join_allowances(std::vector<Allowance>& into, const std::vector<Allowance>& from) {
  for (const Allowance& each : from) {
    if (std::ranges::count(into, each.group, &Allowance::group) == 0) into.push_back(each);
  }
}

double total_of(const std::vector<Allowance>& allowances) {
  double total = 0;
  for (const Allowance& each : allowances) {
    if (each.group == 0) return std::numeric_limits<double>::infinity();
    total += each.amount;
  }
  return allowances.empty() ? unknown : total;
}

void join_hosts(Host& into, const Host& from) {
  into.ranks += from.ranks;
  into.cpus = union_of_cpus(into.cpus, from.cpus);
  into.busy_threads += from.busy_threads;
  join_allowances(into.cpu_quotas, from.cpu_quotas);
  into.longest_wait = std::fmax(into.longest_wait, from.longest_wait);
  join_allowances(into.memory_limits, from.memory_limits);
  into.peak_resident += from.peak_resident;
  into.work += from.work;
  into.least_work = std::fmin(into.least_work, from.least_work);
  into.flops += from.flops;
}

}  // namespace

void join_part(std::vector<Placement>& into, std::vector<Placement>& from) {
  from.resize(std::min(from.size(), max_listed - std::min(into.size(), max_listed)));
  std::move(from.begin(), from.end(), std::back_inserter(into));
}

void keep_rank_of_part(std::vector<Placement>& part, Rank rank) {
  std::erase_if(part, [rank](const Placement& each) { return each.rank != rank; });
}

double Host::cpu_quota() const { return total_of(cpu_quotas); }
double Host::memory_limit() const { return std::fmin(memory, total_of(memory_limits)); }

void join_part(std::vector<Host>& into, std::vector<Host>& from) {
  unite(into, from, &Host::name, join_hosts);
  into.resize(std::min(into.size(), max_listed));
}

void keep_rank_of_part(std::vector<Host>& part, Rank /*rank*/) { part.clear(); }

std::string union_of_cpus(const std::string& a, const std::string& b) {
  const auto both = RankSet::from(a + ',' + b);
  return both ? both->text() : "";
}

std::int64_t count_of_cpus(const std::string& list) {
  return RankSet::from(list).value_or(RankSet{}).size();
}

}  // namespace flopwatch::impl
