// The parts of the text report, in the order that they appear.
#pragma once

#include <string>

#include "profile/profile.hpp"

namespace flopwatch::impl::text {

inline bool is_listed(const StageProfile& stage) {
  return stage.visible && (stage.total.ranks > 0 || !stage.events.empty());
}

// A cell may hold nothing but what the program has said of the event.
inline bool has_run(const Cell& event) { return event[metric::count].sum > 0; }

// These keep PETSc's columns and formulas, because scripts rely on them.
void add_run_totals(std::string& out, const Profile& profile);
void add_stage_summary(std::string& out, const Profile& profile);
void add_event_table(std::string& out, const Profile& profile);
void add_object_table(std::string& out, const Profile& profile);

// These are flopwatch's own. Each is left out when it has nothing to say.
void add_balance(std::string& out, const Profile& profile);
void add_traffic(std::string& out, const Profile& profile);
void add_counters(std::string& out, const Profile& profile);
void add_unfinished(std::string& out, const Profile& profile);
void add_misuse(std::string& out, const Profile& profile);
void add_metadata(std::string& out, const Profile& profile);

}  // namespace flopwatch::impl::text
