#include "reports/html_facts.hpp"

#include <fmt/ranges.h>

#include <utility>
#include <vector>

#include "analysis/estimates.hpp"
#include "analysis/situation.hpp"
#include "analysis/wording.hpp"
#include "profile/printable.hpp"
#include "reports/account.hpp"
#include "reports/html_data.hpp"
#include "reports/layout.hpp"
#include "reports/resources.hpp"

namespace flopwatch::impl::html {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

Pairs about_the_run(const Profile& profile) {
  const Run& run = profile.run;
  const Provenance& provenance = profile.provenance;
  const double cost = known_or(Row{profile}[metric::overhead].max, 0);
  Pairs pairs{{"Program", run.program},
              {"Arguments", formatted("{}", fmt::join(provenance.arguments, " "))},
              {"Scheduler's job", provenance.scheduler_job},
              {"Started", provenance.started},
              {"MPI", provenance.mpi_version},
              {"Libraries", formatted("{}", fmt::join(provenance.libraries, ", "))},
              {"Host", run.host},
              {"Architecture", run.architecture},
              {"User", run.user},
              {"Date", run.date},
              {"Measured by", run.producer + ' ' + run.version},
              {"Read from", run.read_from},
              {"Built with", run.build},
              {"Clock", run.clock},
              {"Estimated cost of flopwatch", cost > 0 ? say::duration(cost) : ""}};
  std::erase_if(pairs, [](const auto& pair) { return pair.second.empty(); });
  return pairs;
}

Pairs options_given(const Profile& profile) {
  Pairs pairs;
  for (const Option& option : profile.run.options) pairs.emplace_back(option.name, option.value);
  return pairs;
}

Pairs variables_set(const Profile& profile) {
  Pairs pairs;
  for (const auto& [name, value] : profile.provenance.environment) pairs.emplace_back(name, value);
  return pairs;
}

Pairs hosts_used(const Profile& profile) {
  Pairs pairs;
  for (const Host& host : profile.hosts)
    pairs.emplace_back(host.name, formatted("{} with {}. {}", counted(host.ranks, "rank"),
                                            use_of(host), host.processor));
  return pairs;
}

Pairs ranks_placed(const Profile& profile) {
  Pairs pairs;
  for (const Placement& each : profile.placements)
    pairs.emplace_back(formatted("rank {}", each.rank),
                       formatted("{} on {}, CPUs {}", counted(each.busy_threads, "busy thread"),
                                 each.host, each.cpus.empty() ? "unknown" : each.cpus));
  return pairs;
}

template <class Item>
Pairs with_details(const std::vector<Item>& items) {
  Pairs pairs;
  for (const Item& item : items)
    pairs.emplace_back(item.name.empty() ? shown_name(item) : item.name, details_of(item));
  return pairs;
}

Pairs metadata_given(const Profile& profile) {
  Pairs pairs;
  for (const Metadata& entry : profile.metadata)
    pairs.emplace_back(entry.key, entry.value + (entry.differs ? " (differs between ranks)" : ""));
  return pairs;
}

Pairs sampled_values(const Profile& profile) {
  Pairs pairs;
  for (const auto& [name, samples] : profile.gauges)
    pairs.emplace_back(name, formatted("{} on average, from {} to {}, in {}",
                                       say::number(samples.mean()), say::number(samples.min),
                                       say::number(samples.max), counted(samples.count, "sample")));
  return pairs;
}

Pairs objects_counted(const Profile& profile) {
  Pairs pairs;
  for (const StageProfile& stage : profile.stages) {
    for (const ObjectCount& count : stage.objects)
      pairs.emplace_back(count.class_name + " in " + stage.name,
                         formatted("{} created, {} destroyed", count.created, count.destroyed));
  }
  return pairs;
}

Pairs calls_left_open(const Profile& profile) {
  Pairs pairs;
  for (const OpenEvent& open : profile.open_events)
    pairs.emplace_back(
        formatted("rank {}, thread {}", open.rank, open.thread),
        formatted("{} in {}, for {}", open.event, open.stage, say::duration(open.seconds)));
  return pairs;
}

Pairs times_estimated(const Profile& profile) {
  Pairs pairs;
  for (const std::string& note : notes_on_budget(profile)) pairs.emplace_back("Budget", note);
  for (const Row& event : estimated_events(profile))
    pairs.emplace_back(formatted("{} in {}", event.event_name(), event.stage_name()),
                       words_on_estimate(event));
  return pairs;
}

Pairs misuses_found(const Profile& profile) {
  Pairs pairs;
  for (const Misuse& misuse : profile.misuses)
    pairs.emplace_back(
        counted(static_cast<double>(misuse.times), "time") + " on " + counted(misuse.ranks, "rank"),
        misuse.what);
  return pairs;
}

std::vector<std::string> alerts_for(const Profile& profile) {
  constexpr std::size_t most_groups = 8;
  std::vector<std::string> alerts;
  if (is_unfinished(profile)) {
    const Situation situation = situation_of(profile.states);
    alerts = sentences(situation, most_groups);
    alerts.insert(alerts.begin(), verdict(situation) + '.');
    alerts.push_back(age_of_data(situation) + ", as of when this page was made.");
  } else if (profile.ranks() < profile.run.job_size) {
    alerts.push_back(formatted("This covers only {} of the job's {} ranks.", profile.ranks(),
                               profile.run.job_size));
  }
  if (std::string failure = failure_of(profile.run); !failure.empty())
    alerts.push_back(std::move(failure));
  if (profile.is_incomplete()) alerts.emplace_back("Part of the log could not be read.");
  if (!profile.misuses.empty())
    alerts.emplace_back(
        "Some calls of flopwatch were misused or failed, so some figures may be off. The details "
        "are at the end.");
  return alerts;
}

}  // namespace

void write_facts(JsonWriter& json, const Profile& profile) {
  constexpr std::size_t most_pairs = 500;
  std::vector<std::pair<std::string_view, Pairs>> groups{
      {"The run", about_the_run(profile)},
      {"Options", options_given(profile)},
      {"Metadata", metadata_given(profile)},
      {"Misuse", misuses_found(profile)},
      {"Not ended", calls_left_open(profile)},
      {"Sampled values", sampled_values(profile)},
      {"Objects", objects_counted(profile)},
      {"Environment", variables_set(profile)},
      {"Hosts", hosts_used(profile)},
      {"Placement", ranks_placed(profile)},
      {"Files", with_details(profile.files)},
      {"Parallel regions", with_details(profile.regions)},
      {"Estimated times", times_estimated(profile)}};
  std::erase_if(groups, [](const auto& group) { return group.second.empty(); });
  for (auto& [title, pairs] : groups) {
    if (const std::size_t all = pairs.size(); all > most_pairs) {
      pairs.resize(most_pairs);
      pairs.emplace_back("...", formatted("and {} more", all - most_pairs));
    }
  }
  json.key("facts").objects(groups, [&](const auto& group) {
    json.key("title").value(group.first);
    json.key("pairs").objects(group.second, [&](const auto& pair) {
      json.key("name").value(printable(pair.first));
      json.key("value").value(printable(pair.second));
    });
  });
  write_sentences(json, "alerts", alerts_for(profile));
}

}  // namespace flopwatch::impl::html
