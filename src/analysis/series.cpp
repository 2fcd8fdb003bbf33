#include "analysis/series.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <stdexcept>

#include "analysis/petsc_events.hpp"
#include "analysis/selection.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {

std::string RowName::words() const {
  if (kind == Kind::run) return "the run";
  return (kind == Kind::event ? quote(event) + " in " : "") + "stage " + quote(stage);
}

bool RowChoice::includes(const RowName& row) const {
  const auto allow = [](const std::vector<std::string>& patterns, bool has_name,
                        std::string_view name) {
    return patterns.empty() || (has_name && std::ranges::any_of(patterns, [=](const auto& pattern) {
                                  return matches(pattern, name);
                                }));
  };
  return allow(stages, row.kind != RowName::Kind::run, row.stage) &&
         allow(events, row.kind == RowName::Kind::event, without_indent(row.event));
}

bool RowChoice::names(const RowName& row) const {
  return (!events.empty() || (!stages.empty() && row.kind == RowName::Kind::stage)) &&
         includes(row);
}

std::string RowChoice::unmatched(const std::vector<RowName>& rows) const {
  const auto is_empty = [&](const RowChoice& choice) {
    return std::ranges::none_of(rows, [&](const RowName& row) { return choice.includes(row); });
  };
  for (const std::string& pattern : stages) {
    if (is_empty({{pattern}, {}})) return "--stage " + quote(pattern);
  }
  for (const std::string& pattern : events) {
    if (is_empty({stages, {pattern}})) return "--event " + quote(pattern);
  }
  return {};
}

bool Sides::vary() const {
  return std::ranges::adjacent_find(before, std::not_equal_to{}) != before.end() ||
         std::ranges::adjacent_find(after, std::not_equal_to{}) != after.end();
}

Presence Series::presence(std::size_t split) const {
  const Sides there = sides(split, [](const Row& /*row*/) { return 1.0; });
  if (there.before.empty()) return Presence::added;
  return there.after.empty() ? Presence::vanished : Presence::both;
}

std::vector<Series> line_up(std::span<const Profile> profiles) {
  struct Stage {
    Series own;
    std::vector<Series> events;
    std::map<std::string_view, std::size_t> places;
  };
  const auto with_stages =
      std::count_if(profiles.begin(), profiles.end(),
                    [](const Profile& profile) { return profile.knows_stages(); });
  if (with_stages > 0 && with_stages < std::ssize(profiles))
    throw std::invalid_argument{
        "XML and flame graphs do not tell stages from events, so they can be compared only with "
        "each other"};
  const std::vector<std::optional<Row>> none(profiles.size());
  std::vector<Series> all{{{}, none}};
  std::deque<std::string> indented;  // keys for names that differ only in that
  std::vector<Stage> stages;
  std::map<std::string_view, std::size_t> places;

  // Start-up that only some have counted would look like a change.
  const bool cover_processes = std::ranges::all_of(profiles, [](const Profile& profile) {
    return is_known(Row{profile}[metric::process_time].max);
  });
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    all.front().rows[i] = cover_processes ? Row::of_process(profiles[i]) : Row{profiles[i]};
    for (const Row& row : all.front().rows[i]->stages()) {
      const std::string name{row.stage_name()};
      const auto [place, is_new] = places.try_emplace(row.stage_name(), stages.size());
      if (is_new) stages.push_back({{{Series::Kind::stage, name, ""}, none}, {}, {}});
      Stage& stage = stages[place->second];
      stage.own.rows[i] = row;
      for (const Row& event : row.events()) {
        std::string_view key = without_indent(event.event_name());
        if (const auto taken = stage.places.find(key);
            taken != stage.places.end() && stage.events[taken->second].rows[i])
          key = indented.emplace_back('\n' + std::string{event.event_name()});
        const auto [inner, is_new_event] = stage.places.try_emplace(key, stage.events.size());
        if (is_new_event)
          stage.events.push_back(
              {{Series::Kind::event, name, std::string{event.event_name()}}, none});
        stage.events[inner->second].rows[i] = event;
      }
    }
  }

  for (Stage& stage : stages) {
    all.push_back(std::move(stage.own));
    std::move(stage.events.begin(), stage.events.end(), std::back_inserter(all));
  }
  return all;
}

}  // namespace flopwatch::impl
