// What the ranks of a job say to each other. Everything moves along one binomial tree, so it takes
// O(log ranks) rounds, and a fixed number of messages whatever the number of events.
//
// A rank that runs out of memory must still take and pass on its messages, or the others would wait
// for ever. So it only ever loses their content, and whatever steers the exchange needs no memory.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "ports/job.hpp"
#include "profile/merge.hpp"

namespace flopwatch::impl {

// A string this short needs no memory.
inline constexpr std::size_t longest_sure_message = 15;

// Returns rank 0's bytes on every rank, or nothing where they were lost.
std::string broadcast(Job& job, std::string bytes);

// Returns the bytes of all ranks, in their order, on rank 0. Some may be lost.
std::string gather(Job& job, std::string bytes);

// These three need no memory. The last is collective.
void send_number(Job& job, Rank to, std::int64_t number);
std::int64_t receive_number(Job& job, Rank from);
std::int64_t least_on_all(Job& job, std::int64_t own);

// Collective.
bool holds_on_all(Job& job, bool holds);

// Collective. Rank 0 gets the whole, and the others an empty profile.
Profile merge_to_root(Job& job, const Profile& own, const Budget& budget);

// Why a rank has come to a meeting.
enum class Occasion : char { view, finish, leave };

// A collective step before each merge, on a copy of the rank's profile. Rank 0 decides whether it
// is taken.
struct Preparation {
  bool is_wanted = false;
  std::function<void(Job&, Profile&)> run{};
};

// Collective. If rank 0 says `wanted`, the profiles are merged, with its budget: rank 0 gets the
// whole and the others an empty one. Otherwise all get nothing.
//
// Ranks need not agree on the occasion. One that comes for a later occasion stays, and serves each
// meeting of the others until they have caught up. So a view or a finish that only some ranks call
// waits for the rest to reach MPI_Finalize, but no longer.
std::optional<Profile> meet(Job& job, Occasion occasion, const Profile& own, bool wanted,
                            const Budget& budget = {}, const Preparation& preparation = {});

}  // namespace flopwatch::impl
