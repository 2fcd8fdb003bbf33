#include "profile/numbers.hpp"
#include "profile/printable.hpp"
#include "reports/layout.hpp"
#include "reports/per_rank.hpp"

namespace flopwatch::impl {
namespace {

// Every row has as many cells as the heading, whose last is the number of ranks.
void add_csv_numbers(std::string& out, const Values& values) {
  for (const double value : {values[metric::time], messages_in(values), message_bytes_in(values),
                             values[metric::reductions], values[metric::flops]}) {
    out += ',' + (is_known(value) ? exact(value) : "");
  }
  for (MetricId slot = 0; slot < 2 * annotation_slots; ++slot) {
    out += ',';
    if (values[metric::annotated] != 0) out += exact(values[metric::first_dof + slot]);
  }
  out += ",\n";
}

}  // namespace

std::string csv_report(const Profile& profile) {
  require_every_rank(profile);
  std::string out;
  print(out,
        "Stage Name,Event Name,Rank,Count,Time,Num Messages,Message Length,Num Reductions,FLOP,"
        "dof0,dof1,dof2,dof3,dof4,dof5,dof6,dof7,e0,e1,e2,e3,e4,e5,e6,e7,{}\n",
        profile.ranks());
  for (const Bin& bin : profile.total.bins) {
    const Rank rank = bin.first_rank;
    for (const StageProfile& stage : profile.stages) {
      const std::string stage_name = csv_cell(stage.name);
      print(out, "{},summary,{},1", stage_name, rank);
      add_csv_numbers(out, values_on(rank, stage.total));
      for (const auto& [event, cell] : stage.events) {
        const Values& values = values_on(rank, cell);
        print(out, "{},{},{},", stage_name,
              csv_cell(apart_from({"summary"}, profile.events[event].name)), rank);
        if (is_known(values[metric::count])) print(out, "{:.0f}", values[metric::count]);
        add_csv_numbers(out, values);
      }
    }
  }
  return out;
}

}  // namespace flopwatch::impl
