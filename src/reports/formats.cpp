#include "reports/formats.hpp"

#include <array>
#include <stdexcept>

#include "profile/numbers.hpp"
#include "profile/printable.hpp"
#include "reports/branches.hpp"
#include "reports/findings.hpp"
#include "reports/html.hpp"
#include "reports/json.hpp"
#include "reports/overview.hpp"
#include "reports/per_rank.hpp"
#include "reports/text.hpp"

namespace flopwatch::impl {

std::span<const Format> formats() {
  static constexpr std::array all{
      Format{"text", "ascii_info", text_report},
      Format{"tree", "", tree_report, Format::tree},
      Format{"overview", "", [](const Profile& profile) { return overview_report(profile, {}); },
             Format::all_there_is},
      Format{"findings", "", findings_report, Format::all_there_is},
      Format{"json", "", json_report, Format::all_there_is},
      Format{"html", "", run_page, Format::all_there_is},
      Format{"csv", "ascii_csv", csv_report, Format::every_rank},
      Format{"python", "ascii_info_detail", python_report, Format::every_rank},
      Format{"xml", "ascii_xml", xml_report, Format::tree},
      Format{"flamegraph", "ascii_flamegraph", flame_graph_report, Format::tree},
  };
  return all;
}

const Format& format_named(std::string_view name) {
  if (name == "default") return formats().front();
  std::string known;
  for (const Format& format : formats()) {
    if (name == format.name || (name == format.petsc_name && !name.empty())) return format;
    known.append(known.empty() ? "" : ", ").append(format.name);
  }
  throw std::invalid_argument{"the format " + quote(name) + " is not one of " + known};
}

const Format& total_flops_format() {
  static constexpr Format format{"", "", [](const Profile& profile) {
                                   return "Total flops over all processors " +
                                          exact(profile.total[metric::flops].sum) + '\n';
                                 }};
  return format;
}

}  // namespace flopwatch::impl
