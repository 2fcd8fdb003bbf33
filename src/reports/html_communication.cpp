#include "reports/html_communication.hpp"

#include <algorithm>
#include <array>

#include "analysis/waiting.hpp"
#include "reports/html_data.hpp"

namespace flopwatch::impl::html {
namespace {

void write_matrix(JsonWriter& json, const Profile& profile) {
  constexpr std::int64_t most_cells_across = 128;
  Traffic traffic = profile.traffic;
  std::int64_t ranks = profile.run.job_size;
  for (const Flow& flow : traffic.flows)
    ranks = std::max<std::int64_t>({ranks, flow.from + 1LL, flow.to + 1LL});
  while (traffic.bin_width * most_cells_across < ranks) traffic.bin_width *= 2;
  traffic.normalise();
  json.key("ranks").value(ranks);
  json.key("ranks_in_a_cell").value(traffic.bin_width);
  json.key("flows").list(traffic.flows, [&](const Flow& flow) {
    json.list(std::array<double, 4>{1.0 * flow.from, 1.0 * flow.to, brief(flow.messages),
                                    brief(flow.bytes)},
              [&](double figure) { json.value(figure); });
  });
}

}  // namespace

void write_tables(JsonWriter& json, std::vector<TitledTable> tables) {
  std::erase_if(tables, [](const TitledTable& table) { return table.rows.size() < 2; });
  json.key("tables").objects(tables, [&](const TitledTable& table) {
    json.key("title").value(table.title);
    json.key("names").value(table.names);
    json.key("rows").list(table.rows, [&](const Table::Row& row) {
      json.list(row, [&](const std::string& cell) { json.value(cell); });
    });
  });
}

void write_communication(JsonWriter& json, const Profile& profile, const RankColumns& columns) {
  write_tables(json, communication_tables(profile));
  json.key("traffic").value(traffic_text(profile));
  if (!profile.traffic.flows.empty())
    json.key("matrix").object([&] { write_matrix(json, profile); });
  if (!tells_waiting(profile) || columns.spans().empty()) return;
  json.key("mpi_by_rank").object([&] {
    write_numbers(json, "waiting", columns.means(Row{profile}, metric::mpi_wait_time));
    write_numbers(json, "transfer", columns.means(Row{profile}, metric::mpi_transfer_time));
  });
}

}  // namespace flopwatch::impl::html
