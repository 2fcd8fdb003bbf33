#pragma once

#include <atomic>
#include <string>

#include "features/system/stage_usage.hpp"
#include "profile/provenance.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl {

// Adds what the kernel knows of the process to the cells that the summary has made.
class SystemUsage final : public Handler {
 public:
  static constexpr const char* type = "system";

  // Unless it `covers_process`, it counts from now.
  SystemUsage(const Logger& logger, bool covers_process, StageUsage::Probe probe = kernel::usage);

  // The summary may start before the options are known.
  void set_wanted(bool is_wanted) { is_wanted_ = is_wanted; }
  // At most once.
  void note_start_of_mpi(std::string version);

  Subscriptions subscribe(Recorder& thread) override;
  void contribute(Profile& profile, Rank rank) const override;

 private:
  Values totals(const kernel::Usage& now, double logged_seconds) const;
  void add_to_stages(Profile& profile, const kernel::Usage& now) const;

  StageUsage::Probe probe_;
  std::atomic<bool> is_wanted_{true};
  bool covers_process_;
  kernel::Usage zero_;
  double children_at_start_;
  StageUsage stages_;
  Provenance provenance_;

  std::atomic<bool> has_mpi_{false};  // the next two are set before it
  kernel::Usage at_start_of_mpi_;
  std::string mpi_version_;
};

}  // namespace flopwatch::impl
