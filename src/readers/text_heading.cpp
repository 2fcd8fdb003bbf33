#include <array>

#include "readers/printed.hpp"
#include "readers/signatures.hpp"
#include "readers/text_parts.hpp"
#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

// Removes the last `separator` and what follows it, which it returns. Its first character stays,
// since an empty field may have left one space for two separators.
std::string_view take_end(std::string_view& text, std::string_view separator) {
  const std::size_t at = text.rfind(separator);
  if (at == std::string_view::npos) return {};
  const std::string_view end = text.substr(at + separator.size());
  text = text.substr(0, at + 1);
  return trimmed(end);
}

// "PROGRAM on a ARCH named HOST with 4 processes, by USER on DATE". Returns the ranks.
std::int32_t read_identity(std::string_view line, Run& run) {
  std::string_view rest = take_end(line, " with ");
  run.host = take_end(line, " named ");

  run.architecture = take_end(line, " on a ");
  run.program = trimmed(line);

  const auto words = words_of(take_end(rest, ", by "));
  constexpr std::size_t date_words = 5;
  const std::size_t date = words.size() > date_words ? words.size() - date_words : words.size();
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string& field = i < date ? run.user : run.date;
    if (i + 1 != date || words[i] != "on") field.append(field.empty() ? "" : " ").append(words[i]);
  }
  const auto ranks = count_from(rest.substr(0, rest.find(' ')));
  return ranks && *ranks <= most_ranks ? *ranks : 0;
}

// The paragraph before "Using", which a mail program may have wrapped.
std::string identity_in(Lines lines) {
  std::string paragraph;
  for (const auto& [number, text] : lines) {
    const bool is_other = text.empty() || text.starts_with('#') || text.starts_with("Using") ||
                          has(text, "-----") || text.starts_with("Max");
    if (is_other && signature_in(paragraph) == Signature::identity) break;
    if (is_other || signature_in(text) == Signature::identity) paragraph.clear();
    if (!is_other) paragraph.append(paragraph.empty() ? "" : " ").append(text);
  }
  return paragraph;
}

// flopwatch's summary of a run that went wrong says so in a sentence.
void read_ending(std::string_view line, Run& run) {
  if (!take(line, "The run ")) return;
  line = line.substr(0, line.find('.'));
  if (take(line, "failed, with exit status ")) {
    run.exit_status = std::clamp(count_from(line).value_or(1), 1, 255);
  } else {
    run.is_cut_short = true;
    if (take(line, "was cut short by ")) run.signal = line;
  }
}

struct Total {
  std::string_view title;  // the start of it, in any version
  MetricId id;
  std::size_t figures;  // at least
};

// A title comes before those that it starts with.
constexpr std::array<Total, 11> totals{{
    {"Time (sec)", metric::time, 3},
    {"Objects", metric::objects, 3},
    {"Flops/sec", metric::flop_rate, 4},
    {"Flop/sec", metric::flop_rate, 4},
    {"Flop", metric::flops, 4},
    {"Memory", metric::peak_memory, 3},
    {"MPI Message Lengths", metric::message_bytes, 4},
    {"MPI Msg Len", metric::message_bytes, 4},
    {"MPI Messages", metric::messages, 4},
    {"MPI Msg Count", metric::messages, 4},
    {"MPI Reductions", metric::reductions, 2},
}};

using TotalRows = std::map<MetricId, std::vector<double>>;

// False if the line is such a row, but damaged.
bool read_total(std::string_view line, TotalRows& rows) {
  const auto* const total = std::find_if(totals.begin(), totals.end(), [&](const Total& each) {
    return line.starts_with(each.title);
  });
  const std::size_t colon = line.find(':');
  constexpr std::size_t longest_title = 20;
  if (total == totals.end() || colon > longest_title || rows.contains(total->id)) return true;
  std::vector<double> figures;
  for (const std::string_view word : words_of(line.substr(colon + 1))) {
    const auto figure = Printed::from(word);
    if (!figure) return false;
    figures.push_back(figure->value);
  }
  if (figures.size() < total->figures || figures.size() > 4) return false;
  rows[total->id] = std::move(figures);
  return true;
}

// The total over the mean. With four digits each, that is sure only for a small job.
std::int32_t ranks_from(const TotalRows& rows) {
  for (const MetricId id : {metric::flops, metric::messages}) {
    const auto row = rows.find(id);
    const double ranks = row != rows.end() ? std::round(row->second[3] / row->second[2]) : 0;
    if (ranks >= 1 && ranks < 500) return static_cast<std::int32_t>(ranks);
  }
  return 0;
}

void set_totals(const TotalRows& rows, Builder& builder, std::int32_t ranks) {
  Cell& cell = builder.profile.total;
  for (const MetricId id :
       {metric::count, metric::time, metric::flops, metric::messages, metric::message_bytes,
        metric::reductions, metric::flop_rate, metric::objects}) {
    set_spread(cell, id, unknown_spread);
  }
  for (const auto& [id, figures] : rows) {
    const double scale = id == metric::messages || id == metric::message_bytes ? 2 : 1;
    double sum = figures.back();
    if (id == metric::time || id == metric::objects) sum = figures[2] * ranks;
    if (id == metric::reductions)
      sum = figures[0] == 0 || figures[1] == 1 ? figures[0] * ranks : unknown;
    set_spread(cell, id, spread_of_ratio(scale * figures[0], figures[1], scale * sum));
    builder.holds({id});
  }
}

}  // namespace

std::int32_t read_heading(Lines lines, Builder& builder, const ReadOptions& options) {
  Run& run = builder.profile.run;
  const std::string identity = identity_in(lines);
  std::int32_t ranks =
      signature_in(identity) == Signature::identity ? read_identity(identity, run) : 0;
  TotalRows rows;
  bool in_totals = false;
  for (const auto& [number, text] : lines) {
    const Signature signature = signature_in(text);

    if (signature == Signature::title && has(text, "flopwatch")) run.producer = "flopwatch";
    if (signature != Signature::none) in_totals = signature == Signature::run_totals;
    if (std::string_view rest = text; take(rest, "Using ") && !has(rest, "OpenMP"))
      set_version(run, rest);
    if (run.producer == "flopwatch") read_ending(text, run);
    if (text.starts_with('#')) {
      run.debug_build |= has(text, "debugging");
      run.synchronised |= has(text, "-log_sync");
      run.waits_for_gpu |= has(text, "-log_view_gpu_time");
    }
    if (in_totals && !read_total(text, rows))
      report_damage(
          ReadError{"this row of the totals cannot be read: " + quote_briefly(text), number},
          options, builder.profile);
  }
  if (ranks == 0) ranks = options.assumed_ranks > 0 ? options.assumed_ranks : ranks_from(rows);
  set_totals(rows, builder, ranks);
  return ranks;
}

}  // namespace flopwatch::impl
