#include "analysis/setup.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/per_step.hpp"
#include "analysis/row.hpp"
#include "analysis/situation.hpp"
#include "analysis/wording.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

std::string without_folder(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// These only name the run, or say where reports go.
bool is_about_reports(std::string_view option) {
  return option == "-log_view" || option == "-log_summary" || option == "-log_label";
}

std::string arguments_of(const Provenance& provenance) {
  std::string line;
  bool takes_value = false;
  for (const std::string& word : provenance.arguments) {
    const bool is_value =
        std::exchange(takes_value, is_about_reports(word)) && !word.starts_with('-');
    if (!takes_value && !is_value) line += (line.empty() ? "" : " ") + word;
  }
  return line;
}

Setup::Values hosts_of(const Profile& profile) {
  std::set<std::string> names;
  std::set<std::string> processors;
  for (const Host& host : profile.hosts) {
    names.insert(host.name);
    processors.insert(host.processor);
  }
  return {{"Hosts", say::some_of({names.begin(), names.end()})},
          {"CPU", say::some_of({processors.begin(), processors.end()})}};
}

// By the part of the file's name before its version.
Setup::Values libraries_of(const Provenance& provenance) {
  Setup::Values libraries{{"MPI", provenance.mpi_version}};
  for (const std::string& path : provenance.libraries) {
    const std::string file = without_folder(path);
    libraries[file.substr(0, file.find_first_of(".-"))] = path;
  }
  return libraries;
}

}  // namespace

std::string program_of(const Profile& profile) {
  std::string program = without_folder(profile.run.program);
  if (!program.starts_with("python")) return program;
  bool is_module = false;
  for (const std::string& word : profile.provenance.arguments) {
    if (word.ends_with(".py") || (is_module && word != "mpi4py")) return without_folder(word);
    is_module = word == "-m";
  }
  return profile.provenance.started.empty() ? "" : "python";
}

// A team's threads count even if they have little to do, as where scaling has stopped.
std::int32_t threads_of(const Profile& profile) {
  std::vector<double> busy(profile.placements.size());
  std::ranges::transform(profile.placements, busy.begin(), &Placement::busy_threads);
  double threads = std::floor(known_or(median(std::move(busy)), 1));
  for (const ParallelRegion& region : profile.regions)
    threads = std::max<double>(threads, region.threads);
  return static_cast<std::int32_t>(std::max(threads, 1.0));
}

Setup::Setup(const Profile& profile) {
  const auto set = [this](Kind kind, const Values& values) {
    Values& known = by_kind[kind].emplace();
    for (const auto& [name, value] : values) {
      if (!value.empty()) known[printable(name)] = printable(value);
    }
  };
  Values values;
  for (const Metadata& each : profile.metadata) {
    if (each.key != incomplete_key && !tells_of_uncounted_calls(each.key))
      values[each.key] = each.value;
  }
  set(labels, std::exchange(values, {}));
  for (const Option& option : profile.run.options) {
    if (!is_about_reports(option.name))
      values[option.name] = option.value.empty() ? "given" : option.value;
  }
  if (!profile.run.options.empty()) set(options, std::exchange(values, {}));
  if (const std::string name = program_of(profile); !name.empty())
    set(program, {{"Program", name}});
  if (!profile.hosts.empty()) set(hosts, hosts_of(profile));
  if (profile.run.producer == "PETSc" && !profile.run.host.empty())
    set(hosts, {{"Hosts", profile.run.host}});
  if (profile.knows_ranks()) set(ranks, {{"Ranks", std::to_string(profile.ranks())}});
  if (!profile.placements.empty()) set(threads, {{"Threads", std::to_string(threads_of(profile))}});
  if (profile.provenance.started.empty()) return;
  set(arguments, {{"Arguments", arguments_of(profile.provenance)}});
  set(libraries, libraries_of(profile.provenance));
  for (const Variable& variable : profile.provenance.environment)
    values[variable.name] = variable.value;
  set(environment, values);
}

std::string Setup::program_name() const { return by_kind[program].value_or(Values{})["Program"]; }

bool SetupDifference::decides_the_work() const {
  return kind == Setup::arguments || name == "PETSC_OPTIONS" ||
         (kind == Setup::options && !name.starts_with("-log_"));
}

std::string SetupDifference::words(std::size_t first, std::size_t last) const {
  std::vector<std::string> distinct;
  std::set<std::string_view> seen;
  for (const std::optional<std::string>& value : std::span{values}.subspan(first, last - first)) {
    if (value && seen.insert(*value).second) distinct.push_back(value->empty() ? "(none)" : *value);
  }
  return distinct.empty() ? "n/a" : say::some_of(std::move(distinct));
}

std::vector<SetupDifference> differences_of(std::span<const Setup> setups) {
  std::vector<SetupDifference> differences;
  for (std::size_t kind = 0; kind < Setup::kinds; ++kind) {
    std::set<std::string> names;
    for (const Setup& setup : setups) {
      for (const auto& [name, value] : setup.by_kind[kind].value_or(Setup::Values{}))
        names.insert(name);
    }
    for (const std::string& name : names) {
      SetupDifference difference{static_cast<Setup::Kind>(kind), name, {}};
      std::set<std::string> distinct;
      for (const Setup& setup : setups) {
        std::optional<std::string>& value = difference.values.emplace_back();
        if (const std::optional<Setup::Values>& known = setup.by_kind[kind])
          distinct.insert(value.emplace(known->contains(name) ? known->at(name) : ""));
      }
      if (distinct.size() > 1) differences.push_back(std::move(difference));
    }
  }
  return differences;
}

std::vector<SetupDifference> differences_of(std::span<const Profile> profiles) {
  return differences_of(std::vector<Setup>(profiles.begin(), profiles.end()));
}

std::string different_programs(std::span<const Profile> profiles) {
  std::set<std::string> names;
  for (const Profile& profile : profiles) {
    if (const std::string name = program_of(profile); !name.empty()) names.insert(quote(name));
  }
  return names.size() > 1 ? say::some_of({names.begin(), names.end()}) : "";
}

// A short run's start always has some, and its figure is coarse enough to exceed the run.
std::optional<double> disturbance_of(const Profile& profile) {
  const double seconds = Row{profile}.mean(metric::no_core_time);
  const double share = std::min(seconds / mean_run_seconds(profile), 0.99);
  return share >= 0.05 && seconds >= 0.02 ? std::optional{share} : std::nullopt;
}

std::vector<std::string> warnings_on(std::span<const Profile> profiles) {
  // What a log leaves empty is unknown.
  const auto differ = [&](auto describe) {
    std::set<std::string> kinds;
    for (const Profile& profile : profiles) kinds.insert(describe(profile.run));
    kinds.erase("");
    return kinds.size() > 1;
  };
  std::vector<std::string> sentences;
  if (const std::string names = different_programs(profiles); !names.empty())
    sentences.push_back("These are different programs, " + names + '.');
  if (std::any_of(profiles.begin(), profiles.end(), std::mem_fn(&Profile::is_incomplete)))
    sentences.emplace_back("Part of a log could not be read, so rows may be missing.");
  if (std::any_of(profiles.begin(), profiles.end(), is_unfinished))
    sentences.emplace_back("A run did not finish, so its figures cover only a part of it.");
  if (std::any_of(profiles.begin(), profiles.end(), [](const Profile& profile) {
        return std::ranges::any_of(profile.metadata, tells_of_uncounted_calls, &Metadata::key);
      }))
    sentences.emplace_back("A run left some of its work uncounted; 'flopwatch view' says which.");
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
  return sentences;
}

}  // namespace flopwatch::impl
