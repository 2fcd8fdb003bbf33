// Runs of different lengths, made comparable.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// The profile of one mean step, with the first `warm_up` steps left out. It has the times of the
// run, its events and its functions, as means over ranks. Where steps are marked, it has their
// counts and flops too. Throws std::invalid_argument, with the reason, if there is no such step.
Profile of_one_step(const Profile& run, std::int64_t warm_up);

// A sentence on what those profiles stand for.
std::string note_on_one_step(std::span<const Profile> runs, std::int64_t warm_up);

// Throws GateRefusal unless a step is known to mean the same in all.
void require_sure_steps(std::span<const Profile> runs);
// Whether all have steps, and of the same kind.
bool have_like_steps(std::span<const Profile> runs);
// Of their mean steps.
double median_step(std::span<const Profile> runs);
// A sentence, or nothing if the runs have equally many steps, or not like ones.
std::string warning_of_different_lengths(std::span<const Profile> runs);

}  // namespace flopwatch::impl
