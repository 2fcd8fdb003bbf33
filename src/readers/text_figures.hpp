// From the rounded rows of a text summary to cells, by turning its formulas round.
#pragma once

#include <array>

#include "profile/profile.hpp"
#include "readers/event_row.hpp"

namespace flopwatch::impl {

// Each quantity, and then its percentage of the run.
using StageRow = std::array<Printed, 10>;

// Up to PETSc 3.9, a stage's bytes were divided by the messages of the whole run.
Cell cell_of_stage(const StageRow& row, const Cell& run, std::int32_t ranks, bool is_old);

Cell cell_of_event(const EventRow& row, const Cell& run, const Cell& stage, std::int32_t ranks);

}  // namespace flopwatch::impl
