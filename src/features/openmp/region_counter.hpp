#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "features/openmp/team.hpp"
#include "record/logger.hpp"
#include "system/loaded_object.hpp"

namespace flopwatch::impl::openmp {

// Adds up one log's parallel regions, each by itself and for the event that it runs in.
class RegionCounter final : public Handler {
 public:
  static constexpr const char* type = "regions";
  static constexpr std::uint32_t max_regions = 4096;

  explicit RegionCounter(Logger& logger)
      : logger_{logger}, main_{logger.main_thread()}, tallies_{logger.reserve_tallies()} {}

  // For the main thread, after a call. `code` is in the function that names the region.
  void count(Address code, Ticks start, Ticks ticks, const Team& team);

  void contribute(Profile& profile, Rank rank) const override;

 private:
  struct Region {
    explicit Region(Address code);

    std::string name_in(const std::string& function) const;

    std::string binary;  // empty for the regions past the limit
    std::string version;
    Address address = 0;  // as in that file

    Published<std::uint64_t> calls;
    Published<Ticks> ticks;
    Published<Ticks> longest_work;
    Published<Ticks> mean_work;
    PublishedVector<Published<Ticks>> work_by_thread;
    Published<bool> has_tasks;
    Published<bool> calls_mpi;
  };

  Region& region_at(Address code);
  void learn_functions(std::uint32_t regions) const;

  const Logger& logger_;
  const Recorder& main_;
  NodeTallies& tallies_;
  std::unordered_map<Address, Region*> by_code_;  // the main thread's own
  PublishedTable<Region> regions_;
  Published<std::uint32_t> size_;

  mutable std::mutex naming_;
  mutable std::vector<std::string> functions_;  // of the first regions
};

}  // namespace flopwatch::impl::openmp
