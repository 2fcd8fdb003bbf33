// The figures in a saved profile.
#pragma once

#include <bitset>
#include <cstdint>

#include "profile/profile.hpp"
#include "reports/json_writer.hpp"

namespace flopwatch::impl {

using StandardMetrics = std::bitset<metric::first_counter>;

// Count, time and flops, if they are known.
StandardMetrics usual_metrics(const Profile& profile);
// Those that are not zero.
StandardMetrics metrics_in(const Cell& cell);

// The members of a row. It gets the metrics in `always` even if they are zero.
void write_cell(JsonWriter& json, const Profile& profile, const Cell& cell, std::int32_t bin_width,
                const StandardMetrics& always);

// The members of "tree_columns". No cell of the tree may have more than one bin.
void write_tree_columns(JsonWriter& json, const Profile& profile);

}  // namespace flopwatch::impl
