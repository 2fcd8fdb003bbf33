#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "profile/rank_set.hpp"
#include "runtime/options.hpp"

namespace flopwatch::impl {

// What the options ask of a timeline.
struct TimelineSettings {
  static OptionSpecs options();
  explicit TimelineSettings(const Options& options);

  bool records(Rank rank) const { return !folder.empty() && (!ranks || ranks->contains(rank)); }
  // Why nothing is recorded, if something was asked for. Otherwise empty.
  std::string why_idle_in(std::int32_t job_size) const;
  // It speaks for all.
  Rank first_rank() const { return ranks ? ranks->front() : 0; }
  // For one rank. The default keeps a large job from filling a file system.
  std::int64_t size_limit_in(std::int32_t job_size) const;

  std::filesystem::path folder;  // absolute; empty without -log_timeline
  std::optional<RankSet> ranks;
  std::vector<std::string> stages;
  std::optional<std::int64_t> size_limit;
};

}  // namespace flopwatch::impl
