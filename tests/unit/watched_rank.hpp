#pragma once

#include "analysis/findings.hpp"
#include "features/system/usage.hpp"
#include "rig.hpp"

namespace flopwatch::impl {

// A rank on a kernel that says what it is told to.
struct WatchedRank : Rig {
  static inline kernel::Usage usage;
  static kernel::Usage probe() { return usage; }

  explicit WatchedRank(kernel::Usage before_log, bool covers_process = true,
                       TickSource ticks = fake_ticks())
      : Rig{ticks} {
    usage = before_log;
    system = std::make_shared<SystemUsage>(logger, covers_process, probe);
    logger.start(system);
    main().begin(event("Work"));
  }

  static void spend(Ticks seconds, double on_core, double no_core = 0, double of_others = 0) {
    pass(seconds);
    usage = {usage.elapsed + static_cast<double>(seconds), usage.cpu + on_core + of_others,
             usage.main_cpu + on_core, usage.main_no_core + no_core};
  }

  Profile profile(Rank rank = 0, std::int32_t job_size = 1) {
    Profile own = snapshot(rank);
    own.run.job_size = job_size;
    own.run.counts_mpi = true;
    own.hosts.clear();  // they are the real kernel's
    return own;
  }

  std::shared_ptr<SystemUsage> system;
};

inline std::vector<std::string_view> ids_found(const Profile& profile) {
  std::vector<std::string_view> ids;
  for (const Finding& finding : findings_of(profile)) ids.push_back(finding.id);
  return ids;
}

}  // namespace flopwatch::impl
