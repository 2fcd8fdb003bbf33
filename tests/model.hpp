// One thread's figures, by a model that credits everything at once and optimises nothing.
#pragma once

#include <flopwatch/types.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

struct Model {
  using Place = std::pair<flopwatch_event, flopwatch_stage>;
  using Amounts = std::map<std::uint32_t, double>;  // by a number that the test chooses
  struct Open {
    Place place;
    bool on;
  };

  void begin(flopwatch_event id) {
    const Open call{{id, stages.back()}, !off.contains(id)};
    if (call.on && !running().contains(call.place)) ++calls[call.place];
    open.push_back(call);
  }
  flopwatch_status end(flopwatch_event id) {
    const auto call = std::find_if(open.rbegin(), open.rend(),
                                   [&](const Open& each) { return each.place.first == id; });
    if (call == open.rend()) return FLOPWATCH_UNMATCHED;
    open.erase(std::next(call).base());
    return FLOPWATCH_OK;
  }
  flopwatch_status pop() {
    if (stages.size() == 1) return FLOPWATCH_UNMATCHED;
    stages.pop_back();
    return FLOPWATCH_OK;
  }
  void credit(std::uint32_t what, double amount) {
    for (const Place& place : running()) events[place][what] += amount;
    stage_totals[stages.back()][what] += amount;
  }
  std::set<Place> running() const {
    std::set<Place> places;
    for (const Open& call : open) {
      if (call.on) places.insert(call.place);
    }
    return places;
  }

  std::vector<flopwatch_stage> stages{FLOPWATCH_MAIN_STAGE};
  std::vector<Open> open;
  std::set<flopwatch_event> off;
  std::map<Place, double> calls;
  std::map<Place, Amounts> events;
  std::map<flopwatch_stage, Amounts> stage_totals;
};
