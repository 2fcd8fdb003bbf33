// What rank 0 does after MPI_Finalize, when the job's reports have been written.
#pragma once

#include <memory>

#include "runtime/report_output.hpp"
#include "runtime/session.hpp"

namespace flopwatch::impl {

class ShutDown {
 public:
  // `reported` has been saved in `files`.
  ShutDown(std::shared_ptr<const Profile> reported, Paths files)
      : reported_{std::move(reported)}, files_{std::move(files)} {}

  // Starts a log that only begins and ends reach. It forgives all misuse, since the program may end
  // what it began before MPI_Finalize.
  void begin(Registry& registry, const Clock& clock);
  // Null until then.
  const std::shared_ptr<Session>& log() const { return log_; }

  // Saves the profile anew, if the time was long or had events. A failure leaves the old files.
  void add_to_saved_profile() const;

 private:
  std::shared_ptr<const Profile> reported_;
  Paths files_;
  std::shared_ptr<Session> log_;
};

// `later` is rank 0's profile of that time.
Profile with_shut_down(Profile job, const Profile& later);

}  // namespace flopwatch::impl
