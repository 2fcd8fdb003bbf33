#pragma once

#include <memory>
#include <string>

#include "runtime/job/exchange.hpp"
#include "runtime/report_output.hpp"

namespace flopwatch::impl {

// All that it takes to write reports, so that no lock need be held while waiting for other ranks.
struct Delivery {
  std::shared_ptr<Profile> own;  // this rank's profile; null if it has none
  Job* job = nullptr;            // set if the ranks are to meet
  std::string own_suffix;
  std::string job_suffix{};
  bool per_rank = false;
  Budget budget{};
  bool is_confined = false;  // to a part of the job
  Profile none{};
  Paths saved{};                                  // the profiles that this rank has saved
  std::shared_ptr<const Profile> of_whole_job{};  // if this rank has reported that
  Preparation preparation{};

  const Profile& profile() const { return own ? *own : none; }

  // Whether this rank's views say where the reports go.
  bool own_views_count() const { return job == nullptr || per_rank || job->rank() == 0; }

  // A rank writes by itself whatever rank 0 does not gather, so that nothing asked for is lost.
  Status deliver(const Views& views, Occasion occasion);
};

}  // namespace flopwatch::impl
