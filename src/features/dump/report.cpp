#include "features/dump/report.hpp"

#include "profile/numbers.hpp"
#include "profile/printable.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {
namespace {

// The last two fields are PETSc's tracked memory, which flopwatch does not have.
void add_actions(std::string& out, const Journal& journal) {
  print(out, "Actions accomplished {}\n", journal.actions.size());
  for (const Action& action : journal.actions) {
    print(out, "{} {} {} {}  {} {} {} {} 0. 0.\n", general(action.seconds),
          static_cast<int>(action.kind), action.event, action.group, action.objects[0],
          action.objects[1], action.objects[2], exact(action.flops));
  }
}

void add_object_records(std::string& out, const Journal& journal) {
  print(out, "Objects created {} destroyed {}\n", journal.created, journal.destroyed);
  for (const auto& [id, object] : journal.objects) {
    out += "Parent ID: -1 Memory: 0\n";
    out += object.name.empty() ? "No Name\n" : "Name: " + printable(object.name) + '\n';
    out += object.state.empty() ? "No Info\n" : "Info: " + printable(object.state) + '\n';
  }
}

}  // namespace

std::string dump_report(const Profile& profile, const Journal& journal) {
  std::string out;
  print(out, "Total Flop {:14e} {:16.8e}\nClock Resolution 0.\n", profile.total[metric::flops].sum,
        profile.total[metric::time].sum);
  if (journal.lists_actions) add_actions(out, journal);
  if (journal.lists_objects) add_object_records(out, journal);
  out += "Event log:\n";
  for (std::size_t number = 0; number < profile.stages.size(); ++number) {
    const StageProfile& stage = profile.stages[number];
    if (!stage.events.empty()) print(out, "Stage {}: {}\n", number, printable(stage.name));
    for (const auto& [event, cell] : stage.events) {
      const double flops = cell[metric::flops].sum;
      const double time = cell[metric::time].sum;
      print(out, "{} {:16.0f} {:16.15g} {:16g} {:16g} {}\n", event, cell[metric::count].sum, flops,
            time, quotient(flops, time), printable(profile.events[event].name));
    }
  }
  return out;
}

}  // namespace flopwatch::impl
