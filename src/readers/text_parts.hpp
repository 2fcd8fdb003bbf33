// The parts of a text summary around its event table. Each takes the lines that may hold it, and
// passes over those that it does not know.
#pragma once

#include <span>

#include "readers/builder.hpp"
#include "readers/reading.hpp"

namespace flopwatch::impl {

using Lines = std::span<const Line>;

// Who ran what, the warning boxes and the run's totals. Returns the ranks, or 0 if it does not say.
std::int32_t read_heading(Lines lines, Builder& builder, const ReadOptions& options);

// The object table, flopwatch's table of balance, the metadata, the options and the build.
void read_trailer(Lines lines, Builder& builder, std::int32_t ranks);

// The name in "--- Event Stage 2: Solve", and its number.
std::pair<std::int32_t, std::string_view> stage_in_heading(std::string_view line);

}  // namespace flopwatch::impl
