#include "reports/formats.hpp"

#include <array>

#include "profile/numbers.hpp"
#include "reports/branches.hpp"
#include "reports/per_rank.hpp"
#include "reports/text.hpp"

namespace flopwatch::impl {

std::span<const Format> formats() {
  static constexpr std::array all{
      Format{"default", text_report},
      Format{"ascii_info", text_report},
      Format{"ascii_info_detail", python_report, Format::every_rank},
      Format{"ascii_csv", csv_report, Format::every_rank},
      Format{"ascii_xml", xml_report, Format::tree},
      Format{"ascii_flamegraph", flame_graph_report, Format::tree},
      Format{"tree", tree_report, Format::tree},
  };
  return all;
}

const Format& total_flops_format() {
  static constexpr Format format{"", [](const Profile& profile) {
                                   return "Total flops over all processors " +
                                          exact(profile.total[metric::flops].sum) + '\n';
                                 }};
  return format;
}

}  // namespace flopwatch::impl
