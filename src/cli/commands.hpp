// The subcommands. Each throws an exception whose message is for the user.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "reports/overview.hpp"
#include "reports/studies.hpp"

namespace flopwatch::impl::cli {

struct ViewRequest {
  std::vector<std::string> inputs;  // one, or the files of a job's ranks
  std::string format;               // empty for the overview
  std::optional<std::string> stage;
  std::optional<std::string> event;
  std::optional<Rank> rank;
  std::optional<Order> order;
  std::optional<std::size_t> top;
  std::optional<std::size_t> depth;
};

// With a value, one step of each run is compared, and so many are left out at the start.
using WarmUp = std::optional<std::int64_t>;

struct DiffRequest {
  std::vector<std::string> old_inputs;
  std::vector<std::string> new_inputs;
  std::optional<Gate> gate;
  ExitStatus if_inconclusive = inconclusive;
  WarmUp warm_up;
  StudyChoices choices;
};

struct ScaleRequest {
  std::vector<std::string> inputs;
  ScalingChoices study;
  WarmUp warm_up;
  StudyChoices choices;
};

struct HistoryRequest {
  std::vector<std::string> inputs;
  HistoryChoices figures;
  WarmUp warm_up;
  StudyChoices choices;
};

struct JobsRequest {
  std::string folder;
  StudyChoices choices{.rows = SIZE_MAX, .style = {}};
};

struct RunRequest {
  std::string output;
  std::string mpi = "auto";
  std::vector<std::string> skipped;  // each as FLOPWATCH_SKIP
  bool is_quiet = false;
  bool is_passive = false;
  bool is_task_prolog = false;
  std::vector<std::string> log_options;
  std::vector<std::string> command;
};

// Takes the program and the -log_* options out of the words after "run", and leaves the rest.
RunRequest take_run_arguments(std::vector<std::string>& words);

// Puts one step in the place of each run, and returns a sentence on that.
std::string reduce_to_one_step(std::vector<Profile>& runs, const std::vector<std::string>& paths,
                               std::int64_t warm_up);

// Unless it is for a task prolog, it returns only by throwing.
ExitStatus run(const RunRequest& request);
ExitStatus view(const ViewRequest& request, const CommonOptions& common);
ExitStatus diff(DiffRequest request, const CommonOptions& common);
ExitStatus scale(ScaleRequest request, const CommonOptions& common);
ExitStatus jobs(JobsRequest request, const CommonOptions& common);
ExitStatus history(HistoryRequest request, const CommonOptions& common);

}  // namespace flopwatch::impl::cli
