#include "runtime/job/exchange.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "profile/bytes.hpp"
#include "runtime/boundary.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

Rank parent(const Job& job) { return parent_in_tree(job.rank()); }

// Valid on rank 0.
char least_of_all(Job& job, char own, const char* awaited) {
  for (const Rank child : Children{job}) own = std::min(own, job.receive(child, awaited).at(0));
  if (job.rank() != 0) job.send(parent(job), {&own, 1});
  return own;
}

// What rank 0 decides at a meeting.
struct Plan {
  Occasion earliest;
  bool merges;
  bool prepares;
  // A Budget would bring padding, and be too long.
  std::array<char, 8> limit;
  Budget::Unit unit;
  bool sums_large_tree;

  Budget budget() const { return {std::bit_cast<std::uint64_t>(limit), unit, sums_large_tree}; }
};

Plan broadcast_plan(Job& job, Plan plan) {
  static_assert(sizeof plan <= longest_sure_message);
  const std::string bytes = broadcast(job, {reinterpret_cast<const char*>(&plan), sizeof plan});
  if (bytes.size() != sizeof plan) throw std::runtime_error{"rank 0 could not be heard"};
  std::memcpy(&plan, bytes.data(), sizeof plan);
  return plan;
}

// The message is freed before the merge needs the memory.
Profile receive_profile(Job& job, Rank from) {
  const std::string bytes = job.receive(from, nullptr);
  return bytes.empty() ? Profile{} : profile_from_bytes(bytes);
}

template <class Step>
void or_leave_out(Step step) {
  try {
    step();
  } catch (const std::exception& failure) {
    warn("some ranks are left out of the report: ", reason_for(failure));
  }
}

}  // namespace

Profile merge_to_root(Job& job, const Profile& own, const Budget& budget) {
  const Children children{job};
  const bool only_sends = children.empty() && job.rank() != 0;
  Profile merged;
  if (!only_sends) or_leave_out([&] { merged = Profile{own}; });  // all of it, or none
  for (const Rank child : children) {
    or_leave_out([&] {
      Profile theirs = receive_profile(job, child);
      if (theirs.ranks() > 0) merged = merge(std::exchange(merged, {}), std::move(theirs), budget);
    });
  }
  if (job.rank() == 0) return merged;

  std::string bytes;
  or_leave_out([&] { bytes = to_bytes(only_sends ? own : merged); });
  job.send(parent(job), bytes);
  return {};
}

std::string broadcast(Job& job, std::string bytes) {
  if (job.rank() != 0) {
    bytes.clear();
    guarded([&] { bytes = job.receive(parent(job), nullptr); });
  }
  const Children below{job};
  for (const Rank* child = below.end(); child != below.begin();) job.send(*--child, bytes);
  return bytes;
}

std::string gather(Job& job, std::string bytes) {
  for (const Rank child : Children{job}) guarded([&] { bytes += job.receive(child, nullptr); });
  if (job.rank() != 0) job.send(parent(job), bytes);
  return bytes;
}

void send_number(Job& job, Rank to, std::int64_t number) {
  job.send(to, {reinterpret_cast<const char*>(&number), sizeof number});
}

std::int64_t receive_number(Job& job, Rank from) {
  std::int64_t number = 0;
  job.receive(from, nullptr).copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

std::int64_t least_on_all(Job& job, std::int64_t own) {
  const Children below{job};
  for (const Rank child : below) own = std::min(own, receive_number(job, child));
  if (job.rank() != 0) {
    send_number(job, parent(job), own);
    own = receive_number(job, parent(job));
  }
  for (const Rank* child = below.end(); child != below.begin();) send_number(job, *--child, own);
  return own;
}

bool holds_on_all(Job& job, bool holds) { return least_on_all(job, holds ? 1 : 0) == 1; }

std::optional<Profile> meet(Job& job, Occasion occasion, const Profile& own, bool wanted,
                            const Budget& budget, const Preparation& preparation) {
  // A final report waits until every rank's figures are final.
  const auto suits = [occasion](Occasion earliest) {
    return earliest >= std::min(occasion, Occasion::finish);
  };
  // Waiting long at the end of a job is nothing unusual.
  const char* awaited =
      occasion == Occasion::leave ? nullptr : "flopwatch_view or flopwatch_finish";
  std::optional<Profile> result;
  for (;;) {
    const Occasion earliest{least_of_all(job, static_cast<char>(occasion), awaited)};
    const Plan plan =
        broadcast_plan(job, {earliest, wanted && !result && suits(earliest), preparation.is_wanted,
                             std::bit_cast<std::array<char, 8>>(budget.limit), budget.unit,
                             budget.sums_large_tree});
    if (plan.merges) {
      Profile prepared;
      if (plan.prepares) {
        guarded([&] { prepared = Profile{own}; });
        if (guarded([&] { preparation.run(job, prepared); }) != FLOPWATCH_OK) prepared = {};
      }
      Profile merged = merge_to_root(job, prepared.ranks() > 0 ? prepared : own, plan.budget());
      if (suits(plan.earliest)) result = std::move(merged);
    }
    if (plan.earliest >= occasion) return result;
  }
}

}  // namespace flopwatch::impl
