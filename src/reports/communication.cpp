#include "reports/communication.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <stdexcept>

#include "analysis/waiting.hpp"
#include "analysis/wording.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

constexpr std::size_t most_mpi_rows = 15;
constexpr std::size_t widest_name = 40;

std::string short_name(std::string_view raw) { return shortened(printable(raw), widest_name); }

std::string error_text(double error, double of) {
  return error > 0.0005 * of ? say::duration(error) : "";
}

bool is_worth_a_row(double seconds, const Profile& profile) {
  return seconds >= 0.001 * run_seconds(profile);
}

// The run's, and those of its longest stages if it has several.
TitledTable efficiencies(const Profile& profile) {
  constexpr std::size_t most_stages = 5;
  std::vector<Row> rows = Row{profile}.stages();
  std::ranges::stable_sort(rows, std::greater{}, &Row::seconds);
  rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(
                                rows.size() > 1 ? std::min(rows.size(), most_stages) : 0),
             rows.end());
  rows.emplace(rows.begin(), profile);
  std::vector<std::string> headings;
  std::vector<Efficiency> columns;
  for (const Row& row : rows) {
    if (const auto efficiency = efficiency_of(row)) {
      headings.push_back(row.stage_name().empty() ? "Run"
                                                  : shortened(printable(row.stage_name()), 16));
      columns.push_back(*efficiency);
    }
  }
  return efficiency_table(headings, columns);
}

TitledTable events_in_mpi(const Profile& profile) {
  TitledTable table{
      "Events, as means over ranks",
      2,
      {{"Event", "Stage", "In MPI", "Waiting", "Transfer", "Error", "Calls", "Bytes"}}};
  std::vector<Row> rows;
  for (const Row& stage : Row{profile}.stages()) {
    for (const Row& event : stage.events()) {
      if (is_worth_a_row(event.mean(metric::mpi_time), profile) && !starts_mpi(event.event_name()))
        rows.push_back(event);
    }
  }
  std::ranges::stable_sort(rows, std::greater{},
                           [](const Row& row) { return row.mean(metric::mpi_time); });
  for (const Row& row : rows) {
    const double waiting = waiting_in(row);
    const double transfer = is_known(waiting) ? row.mean(metric::mpi_transfer_time) : unknown;
    table.rows.push_back(
        {short_name(row.event_name()), short_name(row.stage_name()),
         say::duration(row.mean(metric::mpi_time)), say::duration(waiting), say::duration(transfer),
         error_text(row.mean(metric::mpi_wait_error), waiting + transfer),
         say::number(row.mean(metric::count)),
         row.bytes_moved() > 0 ? say::bytes(row.bytes_moved() / profile.ranks()) : ""});
  }
  return table;
}

TitledTable call_sites(const Profile& profile) {
  TitledTable table{"Call sites, as means over ranks",
                    3,
                    {{"Call", "From", "Line", "Time", "Waiting", "Transfer", "Error"}}};
  for (const CallSite& site : call_sites_of(profile)) {
    if (site.caller != nullptr && is_worth_a_row(site.seconds, profile) &&
        !starts_mpi(site.function))
      table.rows.push_back({short_name(site.function), short_name(site.caller->name),
                            site.line.text(), say::duration(site.seconds),
                            say::duration(site.waiting), say::duration(site.seconds - site.waiting),
                            error_text(site.error, site.seconds)});
  }
  return table;
}

TitledTable late_ranks(const Profile& profile) {
  TitledTable table{
      std::string{"Ranks that others waited for"} +
          (explains_waiting(Row{profile}) ? "" : ", which explain little of the waiting"),
      1,
      {{"Rank", "Others waited", "Calls it came last to", "Waited itself"}}};
  for (const auto& [rank, seconds, calls, waited] : late_ranks_of(Row{profile})) {
    if (is_worth_a_row(seconds, profile))
      table.rows.push_back({std::to_string(rank), say::duration(seconds), say::number(calls),
                            say::duration(waited)});
  }
  return table;
}

TitledTable late_code(const Profile& profile) {
  TitledTable table{
      "What they ran meanwhile, summed over ranks", 2, {{"Function", "Event", "Time", "Share"}}};
  for (const auto& [scope, event, seconds] : late_code_of(profile)) {
    if (is_worth_a_row(seconds, profile))
      table.rows.push_back({short_name(scope->name), short_name(event), say::duration(seconds),
                            say::share(seconds / profile.total[metric::late_time].sum)});
  }
  return table;
}

TitledTable communicators(const Profile& profile) {
  TitledTable table{"Communicators and windows, as means over their ranks",
                    2,
                    {{"Name", "Origin", "Size", "Ranks", "Time", "Waiting", "Transfer"}}};
  for (const CommunicatorUse& use : profile.communicators)
    table.rows.push_back(
        {use.name.empty() ? "(others)" : shortened(printable(use.name), 60),
         use.name.empty() || use.name == use.origin ? "" : short_name(use.origin),
         use.name.empty() ? "" : say::whole(use.size), say::whole(use.ranks),
         say::duration(use.seconds / use.ranks),
         say::duration(use.waiting + use.transfer > 0 ? use.waiting / use.ranks : unknown),
         say::duration(use.waiting + use.transfer > 0 ? use.transfer / use.ranks : unknown)});
  return table;
}

TitledTable roles(const Profile& profile) {
  TitledTable table{"Roles, and their time outside MPI",
                    1,
                    {{"Ranks", "Mean", "Least", "Most", "Balance within"}}};
  if (profile.roles.size() < 2) return table;
  for (const Role& role : profile.roles) {
    const double mean = role.busy.sum / role.ranks;
    table.rows.push_back({shortened(role_text(profile, role), 60), say::duration(mean),
                          say::duration(role.busy.min), say::duration(role.busy.max),
                          say::share(quotient(mean, role.busy.max))});
  }
  return table;
}

TitledTable message_sizes(const Profile& profile) {
  TitledTable table{"Sizes of messages", 1, {{"Size", "Messages"}}};
  const std::vector<double>& sizes = profile.traffic.sizes;
  for (std::size_t place = 0; place < std::min<std::size_t>(sizes.size(), 64); ++place) {
    const std::int64_t least = place > 0 ? std::int64_t{1} << (place - 1) : 0;
    if (sizes[place] > 0)
      table.rows.push_back(
          {say::whole(least) + (least > 1 ? " to " + say::whole(least - 1 + least) : "") + " B",
           say::number(sizes[place])});
  }
  return table;
}

std::string span_of_bin(Rank first, const Profile& profile) {
  const std::int64_t last = std::min<std::int64_t>(std::int64_t{first} + profile.traffic.bin_width,
                                                   profile.run.job_size) -
                            1;
  return last > first ? formatted("{}-{}", first, last) : std::to_string(first);
}

}  // namespace

Table TitledTable::table() const {
  Table table{rows.front()};
  for (std::size_t column = 1; column < names; ++column) table.align_left_too(column);
  for (const Table::Row& row : std::span{rows}.subspan(1)) table.add(row);
  return table;
}

TitledTable efficiency_table(const std::vector<std::string>& headings,
                             const std::vector<Efficiency>& columns) {
  TitledTable table{"Efficiency", 1, {{"Ratio"}}};
  table.rows.front().insert(table.rows.front().end(), headings.begin(), headings.end());
  int outermost = INT_MAX;
  for (const EfficiencyField& field : efficiency_fields) {
    if (std::ranges::none_of(columns, is_known, field.ratio)) continue;
    outermost = std::min(outermost, field.depth);
    Table::Row& row = table.rows.emplace_back();
    row.push_back(std::string(2 * static_cast<std::size_t>(field.depth - outermost), ' ')
                      .append(field.label));
    for (const Efficiency& each : columns) row.push_back(say::share(each.*field.ratio));
  }
  return table;
}

std::vector<TitledTable> communication_tables(const Profile& profile) {
  std::vector<TitledTable> tables;
  if (profile.ranks() > 1) tables.push_back(efficiencies(profile));
  if (tells_waiting(profile)) {
    for (const auto make : {events_in_mpi, call_sites, late_ranks, late_code, communicators}) {
      TitledTable& table = tables.emplace_back(make(profile));
      if (const std::size_t rows = table.rows.size() - 1; rows > most_mpi_rows) {
        table.rows.resize(most_mpi_rows + 1);
        table.title += formatted(" (the first {} of {})", most_mpi_rows, rows);
      }
    }
  }
  tables.push_back(roles(profile));
  tables.push_back(message_sizes(profile));
  std::erase_if(tables, [](const TitledTable& table) { return table.rows.size() < 2; });
  return tables;
}

std::string traffic_text(const Profile& profile) {
  Flow all;
  for (const Flow& flow : profile.traffic.flows) {
    all.messages += flow.messages;
    all.bytes += flow.bytes;
  }
  std::string text;
  if (all.messages > 0) {
    const double within = share_within_hosts(profile);
    text = formatted(
        "Ranks sent, put or got {} in {} message{}{}.", say::bytes(all.bytes),
        say::number(all.messages), all.messages == 1 ? "" : "s",
        is_known(within) ? ", and " + say::share(within) + " of that stayed on its host" : "");
  }
  if (profile.traffic.left_out > 0)
    text += formatted("{}The matrix leaves out {} whose peers are unknown or outside the job.",
                      text.empty() ? "" : " ", counted(profile.traffic.left_out, "message"));
  return text;
}

std::string communication_text(const Profile& profile, const Style& style) {
  const Row run{profile};
  const auto efficiency = tells_waiting(profile) ? efficiency_of(run) : std::nullopt;
  if (!efficiency) return {};
  const std::string losses =
      is_known(efficiency->transfer)
          ? formatted(", serialisation {} and transfer {}", say::share(efficiency->serialisation),
                      say::share(efficiency->transfer))
          : " and communication " + say::share(efficiency->communication);
  std::string text =
      formatted("  Parallel efficiency is {}: load balance {}{}.", say::share(efficiency->parallel),
                say::share(efficiency->load_balance), losses);
  if (is_known(efficiency->hybrid))
    text += formatted(" With threads it is {}.", say::share(efficiency->hybrid));
  return wrapped(text + " For more, see flopwatch view -f mpi.", style.width, 2);
}

std::string mpi_report(const Profile& profile) {
  const Style style;
  std::string out;
  for (const TitledTable& table : communication_tables(profile))
    out += table.title + '\n' + table.table().text() + '\n';
  if (const std::string traffic = traffic_text(profile); !traffic.empty())
    out += wrapped(traffic, style.width, 0);
  if (!tells_waiting(profile))
    out += wrapped(
        "This profile does not tell waiting from transfer. That takes several ranks that "
        "report together, under 'flopwatch run' or with -log_waits.",
        style.width, 0);
  return out;
}

std::string matrix_report(const Profile& profile) {
  if (profile.traffic.ranks == 0)
    throw std::invalid_argument{
        "the traffic between ranks was not counted; run under 'flopwatch run', or with -log_waits"};
  std::string out = "from,to,messages,bytes\n";
  for (const auto& [from, to, messages, bytes] : profile.traffic.flows)
    out += figures("{},{},{:.0f},{:.0f}\n", span_of_bin(from, profile), span_of_bin(to, profile),
                   messages, bytes);
  return out;
}

}  // namespace flopwatch::impl
