// Where a job's ranks are, for a person.
#pragma once

#include <span>
#include <string>

#include "analysis/situation.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {

std::string situation_text(const Situation& situation, const Style& style, std::size_t most_groups);

// What `flopwatch top` shows: the job, its current rates and the situation. To keep to so many
// lines, it leaves out groups, and then all but the situation.
std::string top_view(std::span<const RankState> states, const Style& style, std::size_t most_lines);

}  // namespace flopwatch::impl
