// The ranks' efficiency, waiting and traffic, as tables.
#pragma once

#include <string>
#include <vector>

#include "analysis/efficiency.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {

// Its text is printable. The first `names` columns hold words, and the rest figures.
struct TitledTable {
  Table table() const;

  std::string title;
  std::size_t names = 1;
  std::vector<Table::Row> rows;  // the first has the headings
};

// A column for each, and a row for each ratio that some of them have.
TitledTable efficiency_table(const std::vector<std::string>& headings,
                             const std::vector<Efficiency>& columns);

// Those that have any rows.
std::vector<TitledTable> communication_tables(const Profile& profile);
// A sentence on all the traffic; empty if there was none.
std::string traffic_text(const Profile& profile);

// For the overview: the efficiencies in a sentence.
std::string communication_text(const Profile& profile, const Style& style);

// The formats `mpi` and `matrix`. The second throws std::invalid_argument if traffic was not
// counted.
std::string mpi_report(const Profile& profile);
std::string matrix_report(const Profile& profile);

}  // namespace flopwatch::impl
