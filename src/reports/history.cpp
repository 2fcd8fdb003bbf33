// A history of runs, in every format but the page.
#include <algorithm>
#include <cmath>

#include "analysis/wording.hpp"
#include "profile/printable.hpp"
#include "reports/html.hpp"
#include "reports/studies.hpp"

namespace flopwatch::impl {
namespace {

void write_course_name(JsonWriter& json, const Course& course) {
  const auto name = [&](std::string_view key, bool is_there, const std::string& text) {
    is_there ? json.key(key).value(text) : json.key(key).value(unknown);
  };
  name("stage", course.kind != RowName::Kind::run, course.stage);
  name("event", course.kind == RowName::Kind::event, course.event);
  json.key("metric").value(course.metric);
}

std::string history_json(const History& history) {
  return JsonWriter::document([&](JsonWriter& json) {
    const auto write = [&](const auto& item) { json.value(item); };
    const auto write_turns = [&](std::string_view key, const std::vector<Turn>& turns, auto more) {
      json.key(key).objects(turns, [&](const Turn& turn) {
        json.key("run").value(history.runs[turn.run].path);
        write_course_name(json, history.courses[turn.course]);
        json.key("before").value(turn.before);
        json.key("after").value(turn.after);
        more(turn);
      });
    };
    json.key("format").value(std::string_view{"flopwatch-history"});
    json.key("version").value(1);
    json.key("warnings").list(history.warnings, write);
    json.key("runs").objects(history.runs, [&](const PastRun& run) {
      json.key("run").value(run.path);
      json.key("date").value(run.date);
      json.key("labels").object([&] {
        const auto place = static_cast<std::size_t>(&run - history.runs.data());
        for (const SetupDifference& each : history.differences) {
          if (each.kind == Setup::labels)
            json.key(each.name).value(each.values[place].value_or(""));
        }
      });
    });
    write_turns("changes", history.steps, [&](const Turn& step) {
      json.key("earliest_run").value(history.runs[step.earliest].path);
      json.key("latest_run").value(history.runs[step.latest].path);
    });
    write_turns("drifts", history.drifts, [&](const Turn& drift) {
      json.key("last_run").value(history.runs[drift.last_run].path);
    });
    write_turns("surprises", history.surprises, [](const Turn& /*surprise*/) {});
    write_differences(json, history.differences);
    json.key("rows").objects(history.courses, [&](const Course& course) {
      write_course_name(json, course);
      json.key("values").list(course.values, write);
    });
  });
}

std::string history_csv(const History& history) {
  std::string out = "run,date,labels,stage,event,metric,value\n";
  for (std::size_t i = 0; i < history.runs.size(); ++i) {
    const PastRun& run = history.runs[i];
    for (const Course& course : history.courses) {
      const double value = course.values[i];
      print(out, "{},{},{},{},{},{},{}\n", csv_cell(run.path), csv_cell(run.date),
            csv_cell(run.labels), csv_cell(course.stage), csv_cell(course.event),
            csv_cell(course.metric), is_known(value) ? formatted("{}", value) : "");
    }
  }
  return out;
}

std::string value_in_words(const Course& course, double value) {
  return words_for(value, course.unit, course.is_exact && value == std::trunc(value));
}

std::string run_in_words(const PastRun& run) {
  return quote(run.path) + (run.labels.empty() ? "" : " (" + run.labels + ')');
}

// What was set up differently from the run before, apart from the labels.
std::string set_up_anew(const History& history, std::size_t run) {
  std::vector<std::string> changes;
  for (const SetupDifference& each : history.differences) {
    if (each.kind != Setup::labels && each.values[run - 1] && each.values[run] &&
        each.values[run - 1] != each.values[run])
      changes.push_back(formatted("{} from {} to {}", each.name, each.words(run - 1, run),
                                  each.words(run, run + 1)));
  }
  return changes.empty() ? "" : " That run also changed " + say::some_of(changes) + '.';
}

TitledTable table_of(std::string title, const History& history, std::span<const Turn> turns) {
  TitledTable table{
      std::move(title), 3, {{"Stage", "Event", "Figure", "Before", "After", "Change"}}};
  for (const Turn& turn : turns) {
    const Course& course = history.courses[turn.course];
    Table::Row& row = table.rows.emplace_back(names_of(course));
    row.insert(row.end(), {printable(course.metric), value_in_words(course, turn.before),
                           value_in_words(course, turn.after), say::change(turn.fraction())});
  }
  return table;
}

// One table for each run of neighbours that `belong` together.
template <class Belong, class Title>
void add_tables(std::vector<TitledTable>& tables, const History& history,
                std::span<const Turn> turns, Belong belong, Title title) {
  while (!turns.empty()) {
    const auto end = std::ranges::find_if_not(
        turns, [&](const Turn& each) { return belong(turns.front(), each); });
    tables.push_back(table_of(title(turns.front()), history, {turns.begin(), end}));
    turns = {end, turns.end()};
  }
}

Table table_of_courses(const History& history, const StudyChoices& choices) {
  constexpr std::size_t most_bars = 30;
  Table table{{"Stage", "Event", "Figure", "Course", "Least", "Median", "Greatest", "Latest"}};
  for (const std::size_t column : {1U, 2U, 3U}) table.align_left_too(column);
  for (const Course* course : largest_courses(history, choices.rows)) {
    std::vector<double> known = course->values;
    std::erase_if(known, [](double value) { return !is_known(value); });
    const auto [least, most] = std::ranges::minmax(known);
    std::vector<double> bars(std::min(course->values.size(), most_bars));
    for (std::size_t i = 0; i < bars.size(); ++i) {
      const auto start = [&](std::size_t bar) {
        return course->values.begin() +
               static_cast<std::ptrdiff_t>(bar * course->values.size() / bars.size());
      };
      bars[i] = median({start(i), start(i + 1)}) - std::min(least, 0.8 * most);
    }
    Style style = choices.style;
    style.unicode |= choices.format == StudyFormat::markdown;
    Table::Row row = names_of(*course);
    row.insert(row.end(),
               {printable(course->metric), style.small_bars(bars), value_in_words(*course, least),
                value_in_words(*course, median(known)), value_in_words(*course, most),
                value_in_words(*course, course->values.back())});
    table.add(row);
  }
  return table;
}

}  // namespace

std::string headline_of(const History& history) {
  const std::string subject = counted(static_cast<double>(history.runs.size()), "run") +
                              (history.program.empty() ? "" : " of " + history.program);
  if (history.runs.size() < fewest_values_for_a_step && history.steps.empty())
    return formatted("With {}, there are too few to tell a change from noise; it takes {}.",
                     subject, fewest_values_for_a_step);
  std::set<std::size_t> runs;
  for (const Turn& step : history.steps) runs.insert(step.run);
  std::vector<std::string> found;
  if (!runs.empty()) found.push_back(counted(static_cast<double>(runs.size()), "change"));
  if (!history.drifts.empty()) found.emplace_back("a drift");
  if (!history.surprises.empty()) found.emplace_back("a latest run that stands out");
  return formatted("{} show {}.", subject, found.empty() ? "no change" : say::list(found));
}

std::vector<TitledTable> tables_of_turns(const History& history, std::size_t most) {
  std::vector<TitledTable> tables;
  add_tables(
      tables, history, history.steps, [](const Turn& a, const Turn& b) { return a.run == b.run; },
      [&](const Turn& step) {
        std::string title = "A change came with " + run_in_words(history.runs[step.run]);
        if (step.earliest != step.latest)
          title += formatted(", though noise allows any run from {} to {}",
                             quote(history.runs[step.earliest].path),
                             quote(history.runs[step.latest].path));
        return title + '.' + set_up_anew(history, step.run);
      });
  add_tables(
      tables, history, history.drifts,
      [](const Turn& a, const Turn& b) { return a.run == b.run && a.last_run == b.last_run; },
      [&](const Turn& drift) {
        return formatted("There is a drift from {} to {}.", run_in_words(history.runs[drift.run]),
                         run_in_words(history.runs[drift.last_run]));
      });
  add_tables(
      tables, history, history.surprises, [](const Turn&, const Turn&) { return true; },
      [&](const Turn& surprise) {
        return formatted("The latest run, {}, stands out. Three such runs would make a change.{}",
                         run_in_words(history.runs[surprise.run]),
                         set_up_anew(history, surprise.run));
      });
  if (tables.size() > most) {
    const std::size_t left_out = tables.size() - most;
    tables.erase(tables.begin(), tables.end() - static_cast<std::ptrdiff_t>(most));
    tables.front().title.insert(0,
                                formatted("({} earlier ones are left out; see --top.) ", left_out));
  }
  return tables;
}

std::vector<const Course*> largest_courses(const History& history, std::size_t most) {
  std::vector<std::tuple<bool, bool, double>> weights;
  std::vector<const Course*> courses;
  for (const Course& course : history.courses) {
    const bool turns = course.segments.size() > 1 || course.segments.front().drifts;
    weights.emplace_back(course.kind == RowName::Kind::run, turns,
                         course.unit == "s" ? median(course.values) : 0);
    courses.push_back(&course);
  }
  std::ranges::stable_sort(courses, std::greater{}, [&](const Course* course) {
    return weights[static_cast<std::size_t>(course - history.courses.data())];
  });
  courses.resize(std::min(courses.size(), most));
  std::ranges::sort(courses);
  return courses;
}

std::string history_report(const History& history, const StudyChoices& choices) {
  if (choices.format == StudyFormat::json) return history_json(history);
  if (choices.format == StudyFormat::csv) return history_csv(history);
  if (choices.format == StudyFormat::html) return history_page(history, choices.rows);
  StudyText page{choices};
  page.add_headline(headline_of(history));
  page.add_warnings(history.warnings);
  for (const TitledTable& table : tables_of_turns(history, choices.rows)) page.add(table);
  page.add(table_of_courses(history, choices));
  page.add(table_of(history.differences, {{"Values", history.runs.size()}}));
  return page.text();
}

}  // namespace flopwatch::impl
