// PETSc's text summary, and flopwatch's: the table of stages and the event table.
#include "readers/event_row.hpp"
#include "readers/signatures.hpp"
#include "readers/text_figures.hpp"
#include "readers/text_parts.hpp"
#include "readers/words.hpp"

#include <set>

namespace flopwatch::impl {
namespace {

bool is_rule(std::string_view text) {
  return text.size() >= 20 && text.find_first_not_of('-') == std::string_view::npos;
}

// Launchers frame their notices with rules too, but shorter ones.
bool starts_trailer(std::string_view text) {
  constexpr std::size_t shortest_rule = 100;
  const bool is_long_rule =
      text.size() >= shortest_rule && text.find_first_not_of("-=") == std::string_view::npos;
  return is_long_rule || text.starts_with("Object Type") ||
         text.starts_with("Memory usage is given");
}

// It precedes an event that is open around whole stages.
bool is_petscs_warning(std::string_view text) {
  return text.starts_with("Warning -- total time of even");
}

// What people put where they have left rows out, such as "..." or "[snip]".
bool marks_an_omission(std::string_view text) {
  const std::string_view word = trimmed(text, " []()<>-*");
  return !word.empty() && (word.find_first_not_of(". ") == std::string_view::npos || word == "…" ||
                           has(word, "snip") || has(word, "truncated") || has(word, "omitted"));
}

struct ListedStage {
  std::int32_t number;
  std::string name;
  StageRow row;
};

// " 2: Solve: 1.0e+00  10.0% ..."
std::optional<ListedStage> read_stage_row(std::string_view text) {
  const std::size_t first = text.find(':');
  const std::size_t last = text.rfind(':');
  const auto number = count_from(text.substr(0, first));
  if (!number || first == last) return std::nullopt;
  ListedStage stage{*number, std::string{trimmed(text.substr(first + 1, last - first - 1))}, {}};
  const auto words = words_of(text.substr(last + 1));
  if (words.size() != stage.row.size() || holds_figures(stage.name)) return std::nullopt;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto figure = Printed::from(trimmed(words[i], "%"));
    if (!figure || (i % 2 == 1 && is_known(figure->value) && !words[i].ends_with('%')))
      return std::nullopt;
    stage.row[i] = *figure;
  }
  return stage;
}

class SummaryReader {
 public:
  SummaryReader(const Excerpt& log, const ReadOptions& options)
      : log_{log}, options_{options}, all_{log.lines()}, rest_{all_} {}

  Profile read() {
    const auto first_stage = std::find_if(rest_.begin(), rest_.end(), [](const Line& line) {
      return signature_in(line.text) == Signature::event_stage || read_event_row(line.text);
    });
    const Lines top{rest_.begin(), first_stage};
    const bool has_table = first_stage != rest_.end();
    if (!has_table && !is_an_empty_table(top))
      throw ReadError{"the summary is cut off before its event table, so it has no events",
                      all_.back().number};

    ranks_ = read_heading(top, builder_, options_);
    if (ranks_ <= 0)
      throw ReadError{
          std::string{"the top of the summary is cut off, and with it the number of ranks (give "
                      "that with --assume-ranks"} +
              (has_table && read_event_row(first_stage->text) ? ", and add --keep-going)" : ")"),
          all_.front().number};
    builder_.profile.run.job_size = ranks_;
    builder_.holds({metric::count, metric::time, metric::flops, metric::messages,
                    metric::message_bytes, metric::reductions});
    const bool lacks_totals = !is_known(builder_.profile.total[metric::time].max);
    read_stages(top);
    if (lacks_totals) work_out_total_time();
    find_column_groups(top);
    if (has_table) {
      rest_ = {first_stage, rest_.end()};
      read_events();
      check_for_missing_stages();
    }
    read_trailer(rest_, builder_, ranks_);
    builder_.cover_ranks(ranks_);
    return std::move(builder_.profile);
  }

 private:
  // With every stage hidden, the heading is followed by two rules.
  static bool is_an_empty_table(Lines lines) {
    const auto heading = std::find_if(lines.begin(), lines.end(), [](const Line& line) {
      return has(line.text, "Mflop/s") && has(line.text, "Reduct");
    });
    return lines.end() - heading > 2 && is_rule(heading[1].text) && is_rule(heading[2].text);
  }

  // A mail program may have wrapped a row, and a stage's name may end in a newline.
  template <class Read>
  auto read_across_lines(Lines& lines, Read read_row) {
    constexpr std::size_t most = 3;
    joined_ = lines.front().text;
    for (std::size_t count = 1;; joined_.append(" ").append(lines[count++].text)) {
      auto row = read_row(joined_);
      if (row) lines = lines.subspan(count);
      // A line that is a row by itself continues no other.
      if (row || count == std::min(most, lines.size()) || lines[count].text.empty() ||
          read_row(lines[count].text))
        return row;
    }
  }

  void damage(const std::string& what, const Line& line) {
    report_damage(ReadError{what + ": " + quote_briefly(line.text), line.number}, options_,
                  builder_.profile);
  }

  void read_stages(Lines lines) {
    lines = {std::find_if(lines.begin(), lines.end(),
                          [](const Line& line) {
                            return signature_in(line.text) == Signature::stage_summary;
                          }),
             lines.end()};
    bool is_old = false;
    while (!lines.empty() && !(is_rule(lines.front().text) && !stages_.empty())) {
      if (const auto listed = read_across_lines(lines, read_stage_row)) {
        listed_seconds_ += listed->row[0].value;
        listed_percent_ += listed->row[1].value;
        stages_[listed->number] = builder_.profile.stages.size();
        builder_.new_stage(listed->name).total =
            cell_of_stage(listed->row, builder_.profile.total, ranks_, is_old);
        continue;
      }
      const Line& line = lines.front();
      is_old = is_old || (has(line.text, "%Total") && has(line.text, "counts"));
      if (is_digits(line.text.substr(0, line.text.find(':'))) || resembles_a_row(line.text))
        damage("this row of the stages cannot be read", line);
      lines = lines.subspan(1);
    }
  }

  void work_out_total_time() {
    const bool can_tell = listed_percent_ >= 10;
    if (can_tell)
      set_spread(builder_.profile.total, metric::time,
                 spread_of_sum(ranks_ * listed_seconds_ * 100 / listed_percent_));
    options_.warn(ReadError{
        std::string{
            "the top of the summary is cut off; rows may be missing, and the totals are unknown"} +
            (can_tell ? ", but for the time, which follows from the stages' shares" : ""),
        all_.front().number});
  }

  void find_column_groups(Lines top) {
    for (const Line& line : top) {
      if (line.text.starts_with("Event") && has(line.text, "Time (sec)")) groups_.emplace();
      if (!groups_) continue;
      groups_->memory |= has(line.text, "EMalloc");
      groups_->gpu |= has(line.text, "CpuToGpu");
      groups_->energy |= has(line.text, "Joule");
    }
  }

  StageProfile& stage_headed_by(std::string_view text) {
    const auto [number, name] = stage_in_heading(text);
    headed_.insert(number);
    const auto [entry, is_new] = stages_.try_emplace(number, builder_.profile.stages.size());
    if (is_new)
      builder_.new_stage(name).total = cell_of_stage({}, builder_.profile.total, ranks_, false);
    return builder_.profile.stages[entry->second];
  }

  void add_row(StageProfile& stage, const EventRow& row) {
    builder_.new_row(stage, row.name) =
        cell_of_event(row, builder_.profile.total, stage.total, ranks_);
    if (!is_known(row.time.value)) builder_.holds({metric::time_on_host});
    if (!row.memory.empty())
      builder_.holds({metric::heap_change, metric::passing_memory, metric::peak_rise,
                      metric::resident_change});
    if (!row.gpu.empty())
      builder_.holds({metric::gpu_flops, metric::gpu_time, metric::copies_to_gpu,
                      metric::bytes_to_gpu, metric::copies_from_gpu, metric::bytes_from_gpu});
  }

  void read_events() {
    const auto last_row = std::find_if(rest_.rbegin(), rest_.rend(), [](const Line& line) {
      return read_event_row(line.text).has_value();
    });
    const auto end = std::find_if(last_row.base(), rest_.end(),
                                  [](const Line& line) { return starts_trailer(line.text); });
    Lines table{rest_.begin(), end};
    rest_ = {end, rest_.end()};
    if (rest_.empty()) {
      // What follows is the job's own output, or a row that may be missing its last digits.
      if (log_.seems_cut_off) table = table.first(table.size() - 1);
      while (!table.empty() && !read_event_row(table.back().text, groups_))
        table = table.first(table.size() - 1);
      report_damage(ReadError{"the summary is cut off inside its event table",
                              (table.empty() ? all_.back() : table.back()).number},
                    options_, builder_.profile);
    }

    StageProfile* stage = nullptr;
    if (!table.empty() && signature_in(table.front().text) != Signature::event_stage) {
      damage("no stage heads these rows, so they are taken for the main stage's", table.front());
      stage = &stage_headed_by("--- Event Stage 0: Main Stage");
    }
    while (!table.empty()) {
      const Line& line = table.front();
      if (signature_in(line.text) == Signature::event_stage) {
        stage = &stage_headed_by(line.text);
      } else if (resembles_a_row(line.text) && stage != nullptr) {
        const auto row = read_across_lines(
            table, [this](std::string_view text) { return read_event_row(text, groups_); });
        if (row) {
          add_row(*stage, *row);
          continue;
        }
        damage("this row of the event table cannot be read", line);
      } else if (marks_an_omission(line.text)) {
        report_gap(ReadError{"the event table seems cut short here: " + quote_briefly(line.text),
                             line.number},
                   options_, builder_.profile);
      } else if (!line.text.empty() && !is_rule(line.text) && !is_petscs_warning(line.text)) {
        options_.warn(ReadError{"this line in the event table is no row, and was passed over: " +
                                    quote_briefly(line.text),
                                line.number});
      }
      table = table.subspan(1);
    }
  }

  // Each stage that the summary lists has a heading in the table, even with no rows under it.
  void check_for_missing_stages() {
    for (const auto& [number, place] : stages_) {
      if (headed_.contains(number) || builder_.profile.is_incomplete()) continue;
      report_gap(ReadError{"the event table seems cut short: it lacks the stage " +
                               quote_briefly(builder_.profile.stages[place].name),
                           all_.back().number},
                 options_, builder_.profile);
    }
  }

  const Excerpt& log_;
  const ReadOptions& options_;
  std::vector<Line> all_;
  Lines rest_;
  std::string joined_;
  Builder builder_{text_summary};
  std::int32_t ranks_ = 0;
  std::map<std::int32_t, std::size_t> stages_;  // their places, by their numbers in the log
  double listed_seconds_ = 0;                   // of those that the table of stages has
  double listed_percent_ = 0;
  std::set<std::int32_t> headed_;
  std::optional<ColumnGroups> groups_;
};

}  // namespace

Profile read_text(const Excerpt& log, const ReadOptions& options) {
  if (log.text.empty()) throw ReadError{"it is empty"};
  return SummaryReader{log, options}.read();
}

}  // namespace flopwatch::impl
