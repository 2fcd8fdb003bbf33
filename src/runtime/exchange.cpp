#include "runtime/exchange.hpp"

#include <algorithm>
#include <exception>
#include <utility>
#include <vector>

#include "profile/bytes.hpp"
#include "system/streams.hpp"

namespace flopwatch::impl {
namespace {

Rank parent(const Job& job) { return job.rank() & (job.rank() - 1); }

// In rising order. Each heads a run of consecutive ranks, so merging keeps the order of ranks.
std::vector<Rank> children(const Job& job) {
  std::vector<Rank> ranks;
  for (std::int64_t step = 1; (job.rank() & step) == 0 && job.rank() + step < job.size();
       step *= 2) {
    ranks.push_back(static_cast<Rank>(job.rank() + step));
  }
  return ranks;
}

// Valid on rank 0.
Occasion earliest_occasion(Job& job, Occasion own) {
  char earliest = static_cast<char>(own);
  // Waiting long at the end of a job is nothing unusual.
  const char* awaited = own == Occasion::leave ? nullptr : "flopwatch_view or flopwatch_finish";
  for (const Rank child : children(job)) {
    earliest = std::min(earliest, job.receive(child, awaited).at(0));
  }
  if (job.rank() != 0) job.send(parent(job), {&earliest, 1});
  return static_cast<Occasion>(earliest);
}

// A rank that fails must still take and pass on its messages, or the others would wait for ever.
template <class Step>
void or_leave_out(Step step) {
  try {
    step();
  } catch (const std::exception& failure) {
    warn("some ranks are left out of the report: ", failure.what());
  }
}

}  // namespace

Profile merge_to_root(Job& job, const Profile& own, std::uint64_t rank_budget) {
  Profile merged;
  or_leave_out([&] { merged = own; });
  for (const Rank child : children(job)) {
    or_leave_out([&] {
      const std::string bytes = job.receive(child, nullptr);
      if (bytes.empty()) return;
      Profile theirs = profile_from_bytes(bytes);
      merged = merge(std::exchange(merged, {}), std::move(theirs), rank_budget);
    });
  }
  if (job.rank() == 0) return merged;

  std::string bytes;
  or_leave_out([&] { bytes = to_bytes(merged); });
  job.send(parent(job), bytes);
  return {};
}

std::string broadcast(Job& job, std::string bytes) {
  if (job.rank() != 0) bytes = job.receive(parent(job), nullptr);
  const std::vector<Rank> below = children(job);
  std::for_each(below.rbegin(), below.rend(), [&](Rank child) { job.send(child, bytes); });
  return bytes;
}

std::string gather(Job& job, std::string bytes) {
  for (const Rank child : children(job)) bytes += job.receive(child, nullptr);
  if (job.rank() != 0) job.send(parent(job), bytes);
  return bytes;
}

std::optional<Profile> meet(Job& job, Occasion occasion, const Profile& own, bool wanted,
                            std::uint64_t rank_budget) {
  // A final report waits until every rank's figures are final.
  const auto suits = [occasion](Occasion earliest) {
    return earliest >= std::min(occasion, Occasion::finish);
  };
  std::optional<Profile> result;
  for (;;) {
    Occasion earliest = earliest_occasion(job, occasion);
    const bool merging = wanted && !result && suits(earliest);
    const std::string plan =
        broadcast(job, std::string{static_cast<char>(earliest), static_cast<char>(merging)} +
                           std::to_string(rank_budget));
    earliest = static_cast<Occasion>(plan.at(0));
    if (plan.at(1) != 0) {
      Profile merged = merge_to_root(job, own, std::stoull(plan.substr(2)));
      if (suits(earliest)) result = std::move(merged);
    }
    if (earliest >= occasion) return result;
  }
}

}  // namespace flopwatch::impl
