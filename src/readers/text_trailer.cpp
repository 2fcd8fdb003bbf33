
#include "readers/printed.hpp"
#include "readers/signatures.hpp"
#include "readers/text_parts.hpp"
#include "readers/words.hpp"

namespace flopwatch::impl {
namespace {

// The lines after the first that starts so, for as long as they `belong`.
template <class Belongs>
Lines section(Lines lines, std::string_view start, Belongs belongs) {
  const auto heading = std::find_if(lines.begin(), lines.end(),
                                    [&](const Line& line) { return line.text.starts_with(start); });
  if (heading == lines.end()) return {};
  return {heading + 1, std::find_if_not(heading + 1, lines.end(),
                                        [&](const Line& line) { return belongs(line.text); })};
}

bool is_not_blank(std::string_view text) { return !text.empty(); }

// A row's name, if that many words follow it.
std::optional<std::string_view> name_before(std::string_view text,
                                            std::span<const std::string_view> words,
                                            std::size_t count) {
  if (words.size() < count) return std::nullopt;
  return trimmed(
      text.substr(0, static_cast<std::size_t>(words.last(count).front().data() - text.data())));
}

void read_objects(Lines lines, Builder& builder) {
  const bool has_memory = std::any_of(lines.begin(), lines.end(), [](const Line& line) {
    return line.text.starts_with("Object Type") && has(line.text, "Descendants");
  });
  const std::size_t figures = has_memory ? 4 : 2;
  std::optional<std::string_view> stage;
  for (const Line& line : section(lines, "Object Type", [](std::string_view text) {
         return !text.starts_with("=====") && !text.ends_with(':');
       })) {
    if (signature_in(line.text) == Signature::event_stage) {
      stage = stage_in_heading(line.text).second;
      continue;
    }
    const auto words = words_of(line.text);
    const auto name = name_before(line.text, words, figures);
    if (!name || !stage) continue;
    const auto created = count_from(words[words.size() - figures]);
    const auto destroyed = count_from(words[words.size() - figures + 1]);
    if (created && destroyed)
      builder.profile.stages[builder.stage_named(*stage)].objects.push_back(
          {std::string{*name}, *created, *destroyed});
  }
}

// "2 of 2", the least, mean and greatest time, the slowest rank, and perhaps the share in MPI.
bool refine_times(Cell& cell, std::span<const std::string_view> words, bool has_mpi,
                  std::int32_t ranks) {
  const auto present = count_from(words[0]);
  const auto min = Printed::from(words[3]);
  const auto mean = Printed::from(words[4]);
  const auto max = Printed::from(words[5]);
  const auto slowest = count_from(words[6]);
  const auto in_mpi = has_mpi ? Printed::from(trimmed(words[7], "%")) : Printed{};
  if (!present || words[1] != "of" || !min || !mean || !max || !slowest || !in_mpi) return false;
  const double sum = mean->value * *present;
  set_spread(cell, metric::time,
             {*present < ranks ? 0 : min->value, max->value, sum, unknown_rank, *slowest});
  if (has_mpi) set_spread(cell, metric::mpi_time, spread_of_sum(sum * in_mpi->value / 100));
  return true;
}

// Its rows are in the order of the event table, which tells stages from events.
void read_balance(Lines lines, Builder& builder, std::int32_t ranks) {
  const Lines table = section(lines, "Balance and waiting", is_not_blank);
  if (table.empty()) return;
  const std::string_view heading = table.front().text;
  const bool has_mpi = has(heading, "In MPI");
  const std::size_t figures = 7U + (has_mpi ? 1 : 0) + (has(heading, "Sync time") ? 1 : 0) +
                              (has(heading, "Threads") ? 2 : 0);

  auto line = table.begin() + 1;
  bool is_whole = true;
  const auto refine = [&](std::string_view name, Cell& cell) {
    const auto words = line != table.end() ? words_of(line->text) : std::vector<std::string_view>{};
    const bool matches = !words.empty() && name_before(line->text, words, figures) == name;
    is_whole =
        is_whole && matches && refine_times(cell, std::span{words}.last(figures), has_mpi, ranks);
    if (is_whole) ++line;
  };
  Profile& profile = builder.profile;
  for (StageProfile& stage : profile.stages) {
    if (stage.total.empty()) continue;
    refine(stage.name, stage.total);
    for (auto& [event, cell] : stage.events) refine(profile.events[event].name, cell);
  }
  if (!has_mpi || !is_whole) return;
  profile.run.counts_mpi = true;
  builder.holds({metric::mpi_time});
  set_spread(profile.total, metric::mpi_time, unknown_spread);
}

void read_metadata(Lines lines, Profile& profile) {
  for (const Line& line : section(lines, "Metadata:", is_not_blank)) {
    const std::size_t colon = std::min(line.text.find(": "), line.text.size());
    profile.metadata.push_back({std::string{line.text.substr(0, colon)},
                                std::string{trimmed(line.text.substr(colon), ": ")}});
  }
}

void read_options(Lines lines, Run& run) {
  for (const char* start : {"#PETSc Option Table", "#flopwatch Option Table"}) {
    for (const Line& line :
         section(lines, start, [](std::string_view text) { return text.starts_with('-'); })) {
      const std::size_t note = std::min(line.text.find(" # (source: "), line.text.size());
      const std::string_view option = line.text.substr(0, note);
      const std::size_t space = std::min(option.find(' '), option.size());
      std::string_view source = line.text.substr(note);
      take(source, " # (source: ");
      run.options.push_back({std::string{option.substr(0, space)},
                             std::string{trimmed(option.substr(space))},
                             std::string{trimmed(source, ")")}});
    }
  }
}

}  // namespace

std::pair<std::int32_t, std::string_view> stage_in_heading(std::string_view line) {
  take(line, "--- Event Stage ");
  const std::size_t colon = std::min(line.find(':'), line.size());
  return {count_from(trimmed(line.substr(0, colon))).value_or(-1),
          trimmed(line.substr(std::min(colon + 1, line.size())))};
}

void read_trailer(Lines lines, Builder& builder, std::int32_t ranks) {
  Run& run = builder.profile.run;
  read_balance(lines, builder, ranks);
  read_objects(lines, builder);
  read_metadata(lines, builder.profile);
  read_options(lines, run);
  for (const Option& option : run.options) {  // in case the top, with its boxes, is cut off
    run.synchronised |= option.name == "-log_sync" && option.value.empty();
    run.waits_for_gpu |= option.name == "-log_view_gpu_time" && run.producer == "PETSc" &&
                         builder.profile.knows(metric::gpu_time);
  }
  for (Line line : lines) {
    if (take(line.text, "Configure options:")) run.build = trimmed(line.text);
    const std::size_t pair = line.text.rfind(" ns for a begin and its end)");
    if (pair == std::string_view::npos) continue;
    std::string_view figure = line.text.substr(0, pair);
    run.seconds_per_pair = 1e-9 * number_from(figure.substr(figure.rfind('(') + 1)).value_or(0);
  }
}

}  // namespace flopwatch::impl
