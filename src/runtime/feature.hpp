// The life cycle of a feature: a part of the library that lives in a folder of src/features/, and
// that nothing else names.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string_view>

#include "record/clock.hpp"
#include "runtime/options.hpp"
#include "runtime/views.hpp"

namespace flopwatch::impl {

class Handler;
class Job;
class LoadedObject;
class Session;
class Membership;

// The options of a log have changed, or the rank has learnt more of its job.
struct Configuration {
  bool has_changed(const OptionSpec& spec) const { return std::ranges::count(changed, &spec) > 0; }

  const Options& options;
  const OptionSpecs& changed;
  const Membership& member;
  Problems& own_problems;  // with this rank's own files
  int gate = 0;            // further bits of gate.hpp that the features need
};

// A log on its way to the final reports.
struct SessionEnd {
  std::shared_ptr<Session> session;
  const Membership& member;
  const Views& views;
  bool is_early;  // the rank exits before MPI_Finalize

  // From `finish` on.
  Ticks time = 0;
  std::shared_ptr<Profile> own{};  // null if nothing was gathered
  bool is_of_a_part = false;       // reports are confined to some ranks

  // In `after_reports`.
  bool was_merged = false;
};

// The process is ending without its exit handlers.
struct Abort {
  bool is_of_job;  // as by MPI_Abort, and not by an exit
  int code;
};

// There is one object of each, for the whole process. What belongs to one log goes into
// Session::with_state or into a handler, which is also how a feature listens and adds to a
// snapshot.
//
// The hooks are listed in the order in which they come. Only those marked collective may
// communicate. Any may come on any thread, and all but the last two run under a HostGuard.
class Feature {
 public:
  virtual OptionSpecs options() const { return {}; }
  // Those that the environment implies. All others override them.
  virtual std::vector<Option> implied_options() const { return {}; }

  // Under `flopwatch run`, as the library is loaded. It may come before any constructor has run.
  virtual void on_openmp_runtime(const LoadedObject& /*library*/) {}

  // These two run under the runtime's lock, and must not run foreign code. The second comes
  // whenever the options change while the summary runs, and when that starts.
  virtual void configure(Session& /*log*/, Configuration& /*configuration*/) {}
  virtual void add_to_summary(Session& /*log*/, const Options& /*options*/) {}
  // After those, with no lock held. Collective for options on which the ranks must agree.
  virtual void start(const std::shared_ptr<Session>& /*log*/, const Membership& /*member*/) {}

  // Just before MPI starts. `start` comes again afterwards, if there is a log.
  virtual void before_joining_job() {}
  // Rank 0's options decide this for all ranks. It is false in a job whose ranks cannot meet.
  virtual bool communicates(const Options& /*options*/) const { return false; }
  // Collective, once the ranks have met, if it communicates.
  virtual void join_job(Job& /*job*/, const Clock& /*clock*/) {}

  // For flopwatch_handler_create_by_type. `make_handler` may give null, after a warning.
  virtual bool has_handler_type(std::string_view /*type*/) const { return false; }
  virtual std::shared_ptr<Handler> make_handler(std::string_view /*type*/, Session& /*log*/,
                                                const Membership& /*member*/) {
    return nullptr;
  }

  // Before anything else has seen MPI_Finalize.
  virtual void before_leaving_job(Session& /*log*/) {}
  // Before the final snapshot; after it, and before the merge; after the reports.
  virtual void stop(const SessionEnd& /*end*/) {}
  virtual void finish(const SessionEnd& /*end*/) {}
  // Writing comes after `finish`, or in its place when a dying rank reports by itself.
  virtual bool has_own_files(const Session& /*log*/) const { return false; }
  virtual Status write_own_files(const Session& /*log*/, const Profile& /*own*/,
                                 std::string_view /*rank_suffix*/) {
    return FLOPWATCH_OK;
  }
  // Before any merge of all the job's ranks, also in mid-run. The first is asked on rank 0. If it
  // holds for some feature, the second is collective, and adds to the rank's profile what takes
  // other ranks to know. A rank that has no log, or no memory, must still take part.
  virtual bool communicates_before_merge(const Session& /*log*/) const { return false; }
  virtual void before_merge(Job& /*job*/, const Session* /*log*/, const Clock& /*clock*/,
                            Profile& /*own*/) {}
  virtual void after_reports(const SessionEnd& /*end*/) {}
  // Collective, whether or not there was a log. `job` is null unless it communicates.
  virtual void leave_job(const Membership& /*member*/, Job* /*job*/, const Clock& /*clock*/) {}

  // It may run in a signal handler, and must neither allocate nor lock.
  virtual void abort(Abort /*how*/) noexcept {}
  // In the child, which has no other thread and must wait for none.
  virtual void after_fork() {}

 protected:
  ~Feature() = default;
};

// Those of features/list.def. Safe in a signal handler.
std::span<Feature* const> features() noexcept;

inline void abort_features(Abort how) noexcept {
  for (Feature* feature : features()) feature->abort(how);
}
Status write_files_of_features(const Session& session, const Profile& own,
                               std::string_view rank_suffix);

// In a feature's folder: makes the object that its line in the list refers to.
#define FLOPWATCH_DEFINE_FEATURE(name, Class)  \
  static constinit Class the_##name##_feature; \
  extern constinit Feature* const name##_feature = &the_##name##_feature

}  // namespace flopwatch::impl
