// -log_system: what the kernel knows of a rank's cores and memory, and what was run where.
#include "runtime/feature.hpp"

#include <atomic>

#include "features/system/ended_threads.hpp"
#include "features/system/usage.hpp"
#include "runtime/core_options.hpp"
#include "runtime/job/membership.hpp"
#include "runtime/run_mode.hpp"
#include "runtime/session.hpp"

namespace flopwatch::impl {
namespace {

class SystemFeature final : public Feature {
  void configure(Session& session, Configuration& configuration) override {
    if (const auto usage = session.handlers().standard<SystemUsage>())
      usage->set_wanted(configuration.options[option::system]);
  }

  void add_to_summary(Session& session, const Options& options) override {
    if (!options[option::system]) return;
    session.handlers().start_one(SystemUsage::type, [&] {
      return std::make_shared<SystemUsage>(session.logger(), run_mode::is_on() && is_first_log_);
    });
  }

  void start(const std::shared_ptr<Session>& session, const Membership& member) override {
    if (run_mode::is_on() && session->options()[option::system] &&
        session->handlers().standard<SystemUsage>())
      kernel::watch_ending_threads();
    if (!member.is_in_job() || has_joined_.exchange(true)) return;
    if (const auto usage = session->handlers().standard<SystemUsage>())
      usage->note_start_of_mpi(member.library_version());
  }

  void finish(const SessionEnd& /*end*/) override { is_first_log_ = false; }

  std::atomic<bool> is_first_log_{true};
  std::atomic<bool> has_joined_{false};
};

}  // namespace

FLOPWATCH_DEFINE_FEATURE(system, SystemFeature);

}  // namespace flopwatch::impl
