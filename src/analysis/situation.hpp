// Where the ranks of a job are, or how they ended, from their live snapshots.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "profile/rank_set.hpp"

namespace flopwatch::impl {

// One that failed may have brought the others down. One that was stopped got a signal from outside.
enum class RankStatus : std::uint8_t { failed, vanished, silent, running, stopped, finished };

RankStatus status_of(const RankState& state);

// Ranks of which the same is to be said. The words are printable.
struct RankGroup {
  RankStatus status;
  std::string how;    // of one that failed or was stopped: "ended by SIGSEGV"
  std::string where;  // "Solve > Norm > MPI_Allreduce"
  bool is_in_mpi;
  bool is_starting_mpi;
  std::string stack{};    // "exchange (halo.c:12), from step and main"; empty if it was not sampled
  std::string process{};  // of its first rank: "process 123 on node7"
  RankSet ranks{};
  std::vector<std::pair<Rank, std::string>> peers{};  // of each that has one: "from rank 3, tag 7"
  double seconds = 0;  // the least for which one had been there; unknown outside any event
  double age = 0;      // of the newest snapshot
};

struct Situation {
  std::vector<RankGroup> groups;  // the odd ones first
  RankSet missing;
  double least_age = 0;
  double greatest_age = 0;

  bool has(RankStatus status) const;
  bool is_finished() const {
    return groups.size() == 1 && has(RankStatus::finished) && missing.size() == 0;
  }
};

// `states` are in the order of their ranks, and there is at least one.
Situation situation_of(std::span<const RankState> states);

bool is_unfinished(const Profile& profile);
// Then the ranks' times differ for that reason alone.
bool has_snapshots_of_different_ages(const Profile& profile);

// A sentence such as "The run failed, with exit status 3.", or nothing. Snapshots may say more.
std::string failure_of(const Run& run, const std::string& subject = "The run");

// "The run did not finish", "The data is 5 s old", and the two as sentences.
std::string verdict(const Situation& situation);
std::string age_of_data(const Situation& situation);
std::string headline(const Situation& situation);
// Without a capital or a full stop.
std::string clause(const RankGroup& group);
// One for each group, and one for the missing ranks. If groups must go, the largest stays.
std::vector<std::string> sentences(const Situation& situation, std::size_t most_groups);

}  // namespace flopwatch::impl
