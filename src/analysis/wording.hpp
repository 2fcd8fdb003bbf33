// Figures and rows as they stand in a sentence. An unknown figure is "n/a".
#pragma once

#include <string>
#include <vector>

#include "analysis/row.hpp"
#include "profile/rank_set.hpp"

namespace flopwatch::impl::say {

std::string number(double value);                         // "1.5", "7520", "31.1k"
std::string duration(double seconds);                     // "12.3 s", "450 ms"
std::string long_time(double seconds);                    // "12.3 s", "5 min", "2 h 10 min"
std::string whole(std::int64_t count);                    // "1,023"
std::string share(double fraction);                       // "37%", "0.4%"
std::string change(double fraction);                      // "+5.2%"
std::string bytes(double count);                          // "16 B", "3.2 kB"
std::string list(const std::vector<std::string>& items);  // "a, b and c"
std::string some_of(std::vector<std::string> items, std::size_t most = 3);  // "a, b and 7 more"
std::string ranks(const RankSet& set);  // "rank 17", "1,023 ranks (0-16, 18-1023)"

// "'MatMult'", or "stage 'Solve'".
std::string name(const Row& row);
// "'MatMult' in stage 'Solve'". With one stage, that goes without saying.
std::string place(const Row& row);

}  // namespace flopwatch::impl::say
