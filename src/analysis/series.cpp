#include "analysis/series.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <stdexcept>

#include "analysis/per_step.hpp"
#include "analysis/petsc_events.hpp"
#include "analysis/situation.hpp"
#include "analysis/wording.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

// Those that only name the run, or say where reports go, do not count.
std::map<std::string, std::string> options_of(const Profile& profile) {
  std::map<std::string, std::string> options;
  for (const Option& option : profile.run.options) {
    if (option.name != "-log_view" && option.name != "-log_summary" && option.name != "-log_label")
      options[option.name] = option.value;
  }
  return options;
}

std::vector<std::string> differing_options(std::span<const Profile> profiles) {
  std::set<std::string> names;
  std::optional<std::map<std::string, std::string>> first;
  for (const Profile& profile : profiles) {
    if (profile.run.options.empty()) continue;  // its log does not list them
    const auto own = options_of(profile);
    if (!first) first = own;
    std::vector<std::pair<std::string, std::string>> differing;
    std::set_symmetric_difference(first->begin(), first->end(), own.begin(), own.end(),
                                  std::back_inserter(differing));
    for (const auto& [name, value] : differing) names.insert(printable(name));
  }
  constexpr std::size_t most = 6;
  std::vector<std::string> listed{names.begin(), names.end()};
  if (listed.size() > most) {
    listed.resize(most - 1);
    listed.push_back(std::to_string(names.size() - listed.size()) + " more");
  }
  return listed;
}

}  // namespace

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
  std::vector<Series> all{{Series::Kind::run, "", "", none}};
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
      if (is_new) stages.push_back({{Series::Kind::stage, name, "", none}, {}, {}});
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
              {Series::Kind::event, name, std::string{event.event_name()}, none});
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

std::vector<std::string> differences_in_setup(std::span<const Profile> profiles) {
  // What a log leaves empty is unknown.
  const auto differ = [&](auto describe) {
    std::set<std::string> kinds;
    for (const Profile& profile : profiles) kinds.insert(describe(profile.run));
    kinds.erase("");
    return kinds.size() > 1;
  };
  std::vector<std::string> sentences;
  if (std::any_of(profiles.begin(), profiles.end(), std::mem_fn(&Profile::is_incomplete)))
    sentences.emplace_back("Part of a log could not be read, so rows may be missing.");
  if (std::any_of(profiles.begin(), profiles.end(), is_unfinished))
    sentences.emplace_back("A run did not finish, so its figures cover only a part of it.");
  if (std::any_of(profiles.begin(), profiles.end(), [](const Profile& profile) {
        return std::ranges::any_of(profile.metadata, tells_of_uncounted_calls, &Metadata::key);
      }))
    sentences.emplace_back("A run left some MPI calls uncounted; 'flopwatch view' says which.");
  for (const Profile& profile : profiles) {
    if (std::string failure = failure_of(profile.run, "A run"); !failure.empty()) {
      sentences.push_back(std::move(failure));
      break;
    }
  }
  if (differ([](const Run& run) { return '.' + run.read_from; }))
    sentences.emplace_back(
        "They come from different kinds of file, which round their figures differently.");
  if (differ([](const Run& run) { return run.debug_build ? "yes" : "no"; })) {
    sentences.emplace_back("Only some of the runs are debug builds.");
  } else if (differ([](const Run& run) { return run.build; })) {
    sentences.emplace_back("PETSc was configured differently for them.");
  }
  if (differ([](const Run& run) { return run.version.empty() ? "" : run.producer + run.version; }))
    sentences.emplace_back("They were measured by different versions of PETSc or flopwatch.");
  if (std::string lengths = warning_of_different_lengths(profiles); !lengths.empty())
    sentences.push_back(std::move(lengths));
  if (const auto options = differing_options(profiles); !options.empty())
    sentences.push_back("Their options differ: " + say::list(options) + '.');
  return sentences;
}

}  // namespace flopwatch::impl
