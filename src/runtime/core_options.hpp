// The options that belong to no single feature.
#pragma once

#include "runtime/option_spec.hpp"
#include "runtime/views.hpp"

namespace flopwatch::impl::option {

inline std::optional<Views> parse_reports(const Option& option, Problems& problems) {
  return parse_views(option, problems);
}

inline std::optional<std::vector<Metadata>> parse_labels(const Option& option, Problems& problems) {
  std::vector<Metadata> labels;
  for (const std::string& label : split(option.value, ',')) {
    const std::size_t sign = label.find('=');
    if (sign == 0 || sign == std::string::npos) return refuse(option, "KEY=VALUE,...", problems);
    labels.push_back({label.substr(0, sign), label.substr(sign + 1)});
  }
  return labels;
}

inline constexpr TypedOption<parse_reports> view{
    {.name = "-log_view",
     .argument = "[spec,...]",
     .help = "Records what these reports need, and writes them at the end",
     .under_run = ":stderr:overview",
     .needs_summary = true,
     .suits_plain_programs = true}};
inline constexpr TypedOption<parse_number> threshold{
    {.name = "-log_threshold",
     .argument = "PERCENT",
     .help = "Hides nodes of the call tree that take a smaller share of the run",
     .by_default = "0.01"}};
inline constexpr TypedOption<parse_labels> label{
    {.name = "-log_label",
     .argument = "KEY=VALUE,...",
     .help = "Attaches metadata, such as a commit, to the run",
     .suits_plain_programs = true}};
inline constexpr FlagOption system{
    {.name = "-log_system",
     .argument = "[bool]",
     .help = "Adds CPU time, waiting for a core, memory, placement and figures over time to the "
             "profile",
     .by_default = "yes",
     .suits_plain_programs = true}};
inline constexpr FlagOption mpi_calls{{.name = "-log_mpi_calls",
                                       .argument = "[bool]",
                                       .help = "Makes each MPI function an event",
                                       .under_run = ""}};
inline constexpr FlagOption kokkos_fences{
    {"-log_kokkos_fences", "[bool]", "Makes Kokkos fence around each kernel and region"}};
inline constexpr TypedOption<parse_names> exclude{
    {"-log_exclude", "CLASS,...", "Switches off the events of these classes"}};
inline constexpr FlagOption sync{
    {.name = "-log_sync",
     .argument = "[bool]",
     .help = "Puts an MPI barrier before collective events, if a report is asked for",
     .ranks_must_agree = true}};
inline constexpr FlagOption preload{
    {.name = "-preload",
     .argument = "[bool]",
     .help = "Overrides whether a preload block first runs once as a warm-up",
     .ranks_must_agree = true}};
inline constexpr FlagOption total_flops{{.name = "-get_total_flops",
                                         .argument = "[bool]",
                                         .help = "Prints the job's flops at the end",
                                         .needs_summary = true}};
inline constexpr TypedOption<parse_number> rank_budget{
    {"-log_rank_budget", "N",
     "How many rows of per-rank figures a profile keeps before it groups neighbouring ranks"}};
inline constexpr FlagOption per_rank{
    {"-log_per_rank", "[bool]", "Makes each rank write its own report, with no communication"}};
inline constexpr FlagOption strict{
    {"-log_strict", "[bool]", "Makes misuse abort the program with a message"}};

inline constexpr std::string_view only_for_petsc =
    "Does nothing, and is accepted because PETSc has it";
inline constexpr FlagOption exclude_actions{{"-log_exclude_actions", "[bool]", only_for_petsc}};
inline constexpr FlagOption exclude_objects{{"-log_exclude_objects", "[bool]", only_for_petsc}};
inline constexpr FlagOption threadsafe_events{
    {"-log_handler_default_use_threadsafe_events", "[bool]", only_for_petsc}};

inline OptionSpecs of_core() {
  return {&view,      &threshold,       &label,           &system,
          &mpi_calls, &kokkos_fences,   &exclude,         &sync,
          &preload,   &total_flops,     &rank_budget,     &per_rank,
          &strict,    &exclude_actions, &exclude_objects, &threadsafe_events};
}

}  // namespace flopwatch::impl::option
