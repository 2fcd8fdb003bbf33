#include "reports/formats.hpp"

#include <array>
#include <stdexcept>
#include <utility>

#include "profile/flag.hpp"
#include "profile/numbers.hpp"
#include "profile/printable.hpp"
#include "reports/analysis.hpp"
#include "reports/branches.hpp"
#include "reports/communication.hpp"
#include "reports/findings.hpp"
#include "reports/functions.hpp"
#include "reports/html.hpp"
#include "reports/json.hpp"
#include "reports/over_time.hpp"
#include "reports/overview.hpp"
#include "reports/per_rank.hpp"
#include "reports/text.hpp"

namespace flopwatch::impl {

std::span<const Format> formats() {
  static constexpr std::array all{
      Format{"text", "ascii_info", text_report, Format::summary, Format::tells_of_failure},
      Format{"tree", "", [](const Profile& profile) { return tree_report(profile); }, Format::tree},
      Format{"overview", "", [](const Profile& profile) { return overview_report(profile, {}); },
             Format::all_there_is, Format::tells_of_failure},
      Format{"findings", "", findings_report, Format::all_there_is, Format::tells_of_failure},
      Format{"analysis", "", analysis_report, Format::all_there_is,
             Format::tells_of_failure | Format::whole_run_only},
      Format{"functions", "", functions_report, Format::samples},
      Format{"stacks", "", stacks_report, Format::samples},
      Format{"mpi", "", mpi_report, Format::all_there_is,
             Format::whole_run_only | Format::needs_waits},
      Format{"matrix", "", matrix_report, Format::summary, Format::needs_waits},
      Format{"steps", "", steps_report},
      Format{"json", "", json_report, Format::all_there_is, Format::tells_of_failure},
      Format{"html", "", run_page, Format::all_there_is,
             Format::tells_of_failure | Format::whole_run_only},
      Format{"csv", "ascii_csv", csv_report, Format::every_rank},
      Format{"python", "ascii_info_detail", python_report, Format::every_rank},
      Format{"xml", "ascii_xml", xml_report, Format::tree},
      Format{"flamegraph", "ascii_flamegraph", flame_graph_report, Format::tree},
  };
  return all;
}

std::string format_names() {
  std::string names;
  for (const Format& format : formats())
    names.append(names.empty() ? "" : ", ").append(format.name);
  return names;
}

const Format& format_named(std::string_view name) {
  if (name == "default") return formats().front();
  for (const Format& format : formats()) {
    if (name == format.name || (name == format.petsc_name && !name.empty())) return format;
  }
  throw std::invalid_argument{"the format " + quote(name) + " is not one of " + format_names()};
}

std::string_view format_name_of_file(std::string_view file) {
  using FileEnding = std::pair<std::string_view, std::string_view>;
  constexpr std::array endings{
      FileEnding{".json", "json"},   FileEnding{".html", "html"},
      FileEnding{".csv", "csv"},     FileEnding{".xml", "xml"},
      FileEnding{".py", "python"},   FileEnding{".folded", "flamegraph"},
      FileEnding{".md", "markdown"},  // of diff and scale
      FileEnding{".otf2", "otf2"},    // of timeline
      FileEnding{".pprof", "pprof"},  // of view
      FileEnding{".gz", "gzip"},      // of timeline
      FileEnding{".txt", "plain"},    // not "text", so that view keeps to its overview
  };
  const std::string lower = lower_case(file);
  for (const auto& [ending, name] : endings) {
    if (lower.ends_with(ending)) return name;
  }
  return {};
}

const Format* format_of_file(std::string_view file) {
  const std::string_view name = format_name_of_file(file);
  for (const Format& format : formats()) {
    if (format.name == name) return &format;
  }
  return nullptr;
}

const Format& total_flops_format() {
  static constexpr Format format{"", "", [](const Profile& profile) {
                                   return "Total flops over all processors " +
                                          exact(profile.total[metric::flops].sum) + '\n';
                                 }};
  return format;
}

}  // namespace flopwatch::impl
