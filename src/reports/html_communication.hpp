// The figures of a page's section on communication.
#pragma once

#include <vector>

#include "analysis/rank_columns.hpp"
#include "reports/communication.hpp"
#include "reports/json_writer.hpp"

namespace flopwatch::impl::html {

// Those without rows are left out.
void write_tables(JsonWriter& json, std::vector<TitledTable> tables);
void write_communication(JsonWriter& json, const Profile& profile, const RankColumns& columns);

}  // namespace flopwatch::impl::html
