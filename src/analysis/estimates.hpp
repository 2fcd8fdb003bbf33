// What -log_overhead did to a run: which times are estimates, and what counting alone has cost.
#pragma once

#include <string>
#include <vector>

#include "analysis/row.hpp"

namespace flopwatch::impl {

// The greatest of any rank, for 95% confidence. It is 0 where every call was timed.
inline double error_of_time(const Row& row) { return known_or(row[metric::time_error].max, 0); }
inline bool is_estimate(const Row& row) { return error_of_time(row) > 0; }
// The part of that error which is no matter of chance.
double bias_of_time(const Row& row);

// The events whose times are estimates, by falling time.
std::vector<Row> estimated_events(const Profile& profile);
// "1.2 s, give or take 30 ms, from timing 1% of its 80 M calls"
std::string words_on_estimate(const Row& event);

// Of an event's untimed calls, on the rank and thread with most. Polls that only wait cost nothing.
double cost_of_counting(const Row& event);

// Sentences, for whichever holds: that the times of files are estimates, and that counting alone
// has exceeded the budget.
std::vector<std::string> notes_on_budget(const Profile& profile);

}  // namespace flopwatch::impl
