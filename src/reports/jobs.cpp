#include "reports/jobs.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/wording.hpp"
#include "profile/printable.hpp"
#include "reports/html_communication.hpp"
#include "reports/html_data.hpp"

namespace flopwatch::impl {
namespace {

// The columns of the JSON and the CSV.
void for_each_field(const JobRow& row, auto&& field) {
  field("run", row.path);
  field("job", row.job);
  field("user", row.user);
  field("started", row.started);
  field("program", row.program);
  field("status", row.status);
  field("ranks", static_cast<double>(row.ranks));
  field("cores", row.cores);
  field("seconds", row.seconds);
  field("core_hours", row.core_hours);
  field("efficiency", row.efficiency);
  field("core_hours_at_stake", row.at_stake);
  field("finding", row.cause);
  field("what", row.finding);
}

std::string jobs_json(const Jobs& jobs) {
  return JsonWriter::document([&](JsonWriter& json) {
    const auto write_total = [&](const JobTotal& total) {
      json.key("jobs").value(total.jobs);
      json.key("core_hours").value(total.core_hours);
      json.key("core_hours_at_stake").value(total.at_stake);
    };
    const auto write_totals = [&](std::string_view key, std::string_view of, const auto& totals) {
      json.key(key).objects(totals, [&](const JobTotal& total) {
        json.key(of).value(total.name);
        write_total(total);
      });
    };
    json.key("format").value(std::string_view{"flopwatch-jobs"});
    json.key("version").value(1);
    json.key("total").object([&] { write_total(jobs.all); });
    write_totals("by_program", "program", jobs.by_program);
    write_totals("by_cause", "finding", jobs.by_cause);
    json.key("jobs").objects(jobs.rows, [&](const JobRow& row) {
      for_each_field(row,
                     [&](std::string_view key, const auto& value) { json.key(key).value(value); });
    });
    json.key("passed_over").objects(jobs.unread, [&](const UnreadFile& file) {
      json.key("run").value(file.path);
      json.key("problem").value(file.problem);
    });
  });
}

std::string cell_of(std::string_view text) { return csv_cell(text); }
std::string cell_of(double value) { return is_known(value) ? formatted("{}", value) : ""; }

std::string jobs_csv(const Jobs& jobs) {
  std::string out;
  for_each_field({}, [&](std::string_view key, const auto& /*value*/) { (out += key) += ','; });
  out.back() = '\n';
  for (const JobRow& row : jobs.rows) {
    for_each_field(
        row, [&](std::string_view /*key*/, const auto& value) { out += cell_of(value) + ','; });
    out.back() = '\n';
  }
  return out;
}

std::string hours_in_words(double hours) {
  return hours >= 100 ? say::whole(std::llround(hours)) : figures("{:.3g}", hours);
}

std::string name_of_program(const std::string& program) {
  return program.empty() ? "(unknown)" : printable(program);
}

std::string headline_of(const Jobs& jobs) {
  return formatted("{} took {} core hours, of which the findings put {} ({}) at stake.",
                   counted(static_cast<double>(jobs.all.jobs), "job"),
                   hours_in_words(jobs.all.core_hours), hours_in_words(jobs.all.at_stake),
                   say::share(quotient(jobs.all.at_stake, jobs.all.core_hours)));
}

// `fill` gives the cells of each of the first so many items.
template <class Item, class Fill>
TitledTable table_of_first(TitledTable table, const std::vector<Item>& items, std::size_t most,
                           Fill fill) {
  if (items.size() > most) table.title += formatted(", the first {} of {}", most, items.size());
  for (const Item& item : std::span{items}.first(std::min(items.size(), most)))
    table.rows.push_back(fill(item));
  return table;
}

// The totals come last, where a terminal still shows them.
std::vector<TitledTable> tables_of(const Jobs& jobs, std::size_t most, bool has_room) {
  const auto totals = [=](std::string title, std::string name, const std::vector<JobTotal>& list) {
    return table_of_first(
        {std::move(title), 1, {{std::move(name), "Jobs", "Core hours", "At stake"}}}, list, most,
        [](const JobTotal& total) -> Table::Row {
          return {name_of_program(total.name), say::whole(static_cast<std::int64_t>(total.jobs)),
                  hours_in_words(total.core_hours), hours_in_words(total.at_stake)};
        });
  };
  const auto job = [=](const JobRow& row) -> Table::Row {
    return {printable(row.path),
            name_of_program(row.program),
            (row.cause.empty() ? "none" : std::string{row.cause}) +
                (has_room && !row.cause.empty() ? ": " + row.finding : ""),
            row.status,
            say::whole(std::llround(row.cores)),
            say::long_time(row.seconds),
            say::share(row.efficiency),
            hours_in_words(row.core_hours),
            hours_in_words(row.at_stake)};
  };
  return {table_of_first({"Jobs",
                          4,
                          {{"Profile", "Program", "First finding", "Status", "Cores", "Time",
                            "Efficiency", "Core hours", "At stake"}}},
                         jobs.rows, most, job),
          totals("By program", "Program", jobs.by_program),
          totals("By cause", "Finding", jobs.by_cause)};
}

std::vector<std::string> warnings_of(const Jobs& jobs) {
  if (jobs.unread.empty()) return {};
  std::vector<std::string> paths(jobs.unread.size());
  std::ranges::transform(jobs.unread, paths.begin(),
                         [](const UnreadFile& file) { return quote(file.path); });
  return {"Files that could not be read are passed over: " + say::some_of(paths) + '.'};
}

std::string jobs_page(const Jobs& jobs, std::size_t most) {
  return html::page("jobs", headline_of(jobs), [&](JsonWriter& json) {
    html::write_sentences(json, "warnings", warnings_of(jobs));
    html::write_tables(json, tables_of(jobs, std::min(most, html::most_rows), true));
  });
}

}  // namespace

std::string jobs_report(const Jobs& jobs, const StudyChoices& choices) {
  if (choices.format == StudyFormat::json) return jobs_json(jobs);
  if (choices.format == StudyFormat::csv) return jobs_csv(jobs);
  if (choices.format == StudyFormat::html) return jobs_page(jobs, choices.rows);
  StudyText page{choices};
  page.add_headline(headline_of(jobs));
  page.add_warnings(warnings_of(jobs));
  for (const TitledTable& table :
       tables_of(jobs, choices.rows, choices.format == StudyFormat::markdown)) {
    if (table.rows.size() < 2) continue;
    page.add(table.title + ':');
    page.add(table.table());  // with whole paths, which the reader is to give to `view`
  }
  return page.text();
}

}  // namespace flopwatch::impl
