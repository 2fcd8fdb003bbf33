// The figures in a saved profile.
#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "profile/profile.hpp"
#include "reports/json_writer.hpp"

namespace flopwatch::impl {

using StandardMetrics = std::bitset<metric::first_counter>;

// Count, time and flops, if they are known.
StandardMetrics usual_metrics(const Profile& profile);
// Those that are not zero.
StandardMetrics metrics_in(const Cell& cell);

// The members of a row, but for "per_rank". It gets the metrics in `always` even if they are zero.
// Returns the metrics that it wrote.
std::vector<MetricId> write_spreads(JsonWriter& json, const Profile& profile, const Cell& cell,
                                    const StandardMetrics& always);
void write_per_rank(JsonWriter& json, const Profile& profile, const Cell& cell,
                    std::int32_t bin_width, std::vector<MetricId> ids);

// The members of "tree_columns". No cell of the tree may have more than one bin.
void write_tree_columns(JsonWriter& json, const Profile& profile);

}  // namespace flopwatch::impl
