// Where the ranks ran, and what their hosts had to give.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/fields.hpp"
#include "profile/rank_state.hpp"

namespace flopwatch::impl {

// What the ranks in one control group may use together.
struct Allowance {
  std::int64_t group = 0;  // it tells those of one host apart; 0 is the host itself
  double amount = 0;

  static void fields(auto& self, auto&& field) {
    field("group", self.group);
    field("amount", self.amount);
  }
  bool operator==(const Allowance&) const = default;
};

struct Placement {
  Rank rank = 0;
  std::string host;
  std::string cpus;  // that its busy threads may use, such as "0-3,8"; empty if unknown
  std::int32_t busy_threads = 1;

  static void fields(auto& self, auto&& field) {
    field("rank", self.rank);
    field("host", self.host);
    field("cpus", self.cpus);
    field("busy_threads", self.busy_threads);
  }
  bool operator==(const Placement&) const = default;
};

// The first ones are kept.
void join_part(std::vector<Placement>& into, std::vector<Placement>& from);
void keep_rank_of_part(std::vector<Placement>& part, Rank rank);

// Any of its figures may be unknown.
struct Host {
  std::string name;
  std::string processor;
  Rank first_rank = 0;
  std::int32_t ranks = 1;
  std::string cpus;  // of all its ranks
  std::int32_t busy_threads = 1;
  std::vector<Allowance> cpu_quotas;  // in cores
  double longest_wait = 0;            // of any thread, for a core
  double memory = 0;
  std::vector<Allowance> memory_limits;
  double peak_resident = 0;  // the sum of its ranks' peaks
  // A rank's work is the time of its main thread on a core, outside MPI and after start-up.
  double work = 0;
  double least_work = 0;
  double flops = 0;

  // The first is infinite if some rank has no quota.
  double cpu_quota() const;
  double memory_limit() const;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("processor", self.processor);
    field("first_rank", self.first_rank);
    field("ranks", self.ranks, Form{.least = 1});
    field("cpus", self.cpus);
    field("busy_threads", self.busy_threads);
    field("cpu_quotas", self.cpu_quotas);
    field("longest_wait", self.longest_wait);
    field("memory", self.memory);
    field("memory_limits", self.memory_limits);
    field("peak_resident", self.peak_resident);
    field("work", self.work);
    field("least_work", self.least_work);
    field("flops", self.flops);
  }
  bool operator==(const Host&) const = default;
};

// The first ones are kept.
void join_part(std::vector<Host>& into, std::vector<Host>& from);
// Their figures are of all their ranks, so none is left.
void keep_rank_of_part(std::vector<Host>& part, Rank rank);

// For lists of CPUs.
std::string union_of_cpus(const std::string& a, const std::string& b);
std::int64_t count_of_cpus(const std::string& list);

}  // namespace flopwatch::impl
